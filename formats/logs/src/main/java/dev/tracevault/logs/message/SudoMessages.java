package dev.tracevault.logs.message;

import dev.tracevault.logs.message.Event.Kind;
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
            return Remark.MALFORMED;
        }
        int userEnd = message.indexOf(" : ");
        if (userEnd < 0) {
            return Remark.NO_ATTEMPT;
        }
        String user = message.substring(0, userEnd);
        // Without a terminal, sudo-rs leaves the first field empty.
        String fields = message.substring(userEnd + " : ".length()).stripLeading();
        fields = fields.startsWith("; ") ? fields.substring("; ".length()) : fields;
        if (fields.startsWith(CONTINUED)) {
            return new SudoCommand(fields).withoutExitStatus() == null ? Remark.NO_ATTEMPT : Remark.SUDO_EXIT;
        }
        int command = fields.indexOf(COMMAND);
        if (command < 0) {
            return fields.contains(" ;") || fields.contains("=") ? Remark.MALFORMED : Remark.NO_ATTEMPT;
        }
        String target = Texts.unlessEmpty(Texts.wordAfter(" " + fields.substring(0, command), " USER="));
        if (FIELD.matcher(fields).lookingAt()) {
            return new Event(
                    Kind.SUCCESS,
                    new Login(Login.SUDO, null, null, user, target, Peer.LOCAL),
                    1,
                    "",
                    new SudoCommand(fields.substring(command + COMMAND.length())));
        }
        int countEnd = Texts.wordEnd(fields, 0);
        int wrong = Texts.number(fields, 0, countEnd);
        if (wrong > 0 && fields.startsWith(" incorrect password attempt", countEnd)) {
            return new Event(
                    Kind.FAILURE,
                    new Login(Login.SUDO, Login.WRONG_PASSWORD, Login.PASSWORD, user, target, Peer.LOCAL),
                    wrong,
                    "");
        }
        String reason = DENIALS.stream().anyMatch(fields::startsWith) ? Login.NOT_PERMITTED : "refused";
        return new Event(Kind.FAILURE, new Login(Login.SUDO, reason, null, user, target, Peer.LOCAL));
    }
}
