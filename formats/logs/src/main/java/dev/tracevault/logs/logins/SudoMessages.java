package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.List;
import java.util.regex.Pattern;

/** Reads {@code USER : [COMPLAINT ; ]TTY=T ; PWD=P ; USER=TARGET ; COMMAND=C}. Only the first field decides the outcome. */
final class SudoMessages {
    private static final Pattern FIELD = Pattern.compile("[A-Z_]+=");
    private static final String COMMAND = " ; COMMAND=";
    private static final String CONTINUED = "(command continued)";
    private static final List<String> DENIALS =
            List.of("user NOT in sudoers", "user NOT authorized on host", "command not allowed");

    private SudoMessages() {}

    static Meaning read(String message) {
        if (message.startsWith("@cee:")) { // What log_format=json writes.
            return LoginNote.MALFORMED;
        }
        int userEnd = message.indexOf(" : ");
        if (userEnd < 0) {
            return LoginNote.NO_ATTEMPT;
        }
        String user = message.substring(0, userEnd);
        // Without a terminal, sudo-rs leaves the first field empty.
        String fields = message.substring(userEnd + " : ".length()).stripLeading();
        fields = fields.startsWith("; ") ? fields.substring("; ".length()) : fields;
        if (fields.startsWith(CONTINUED)) {
            return new SudoCommand(fields).withoutExitStatus() == null ? LoginNote.SUDO_CONTINUED : LoginNote.SUDO_EXIT;
        }
        int command = fields.indexOf(COMMAND);
        if (command < 0) {
            return fields.contains(" ;") || fields.contains("=") ? LoginNote.MALFORMED : LoginNote.NO_ATTEMPT;
        }
        String target = MessageText.unlessEmpty(MessageText.wordAfter(" " + fields.substring(0, command), " USER="));
        String commandLine = fields.substring(command + COMMAND.length());
        if (FIELD.matcher(fields).lookingAt()) {
            return new LoginEvent(
                    Kind.SUCCESS,
                    new Login(Login.SUDO, null, null, user, target, RemoteHost.LOCAL, commandLine),
                    1,
                    "",
                    new SudoCommand(commandLine));
        }
        int countEnd = MessageText.wordEnd(fields, 0);
        int wrong = MessageText.number(fields, 0, countEnd);
        if (wrong > 0 && fields.startsWith(" incorrect password attempt", countEnd)) {
            return new LoginEvent(
                    Kind.FAILURE,
                    new Login(
                            Login.SUDO,
                            Login.WRONG_PASSWORD,
                            Login.PASSWORD,
                            user,
                            target,
                            RemoteHost.LOCAL,
                            commandLine),
                    wrong,
                    "");
        }
        String reason = DENIALS.stream().anyMatch(fields::startsWith) ? Login.NOT_PERMITTED : "refused";
        return new LoginEvent(
                Kind.FAILURE, new Login(Login.SUDO, reason, null, user, target, RemoteHost.LOCAL, commandLine));
    }
}
