package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the messages of util-linux's, shadow's and BSD's su. */
final class SuMessages {
    private record Form(Kind kind, Pattern pattern) {
        Form(Kind kind, String regex) {
            this(kind, Pattern.compile(regex));
        }
    }

    /** The caller chooses the target's name, so that is the part which may hold anything. */
    private static final List<Form> FORMS = List.of(
            new Form(Kind.FAILURE, "FAILED SU \\(to (?<target>.*)\\) (?<user>\\S*) on \\S+"),
            new Form(Kind.SUCCESS, "\\(to (?<target>.*)\\) (?<user>\\S*) on \\S+"),
            new Form(Kind.FAILURE, "FAILED su for (?<target>.*) by (?<user>\\S+)"),
            new Form(Kind.SUCCESS, "Successful su for (?<target>.*) by (?<user>\\S+)"),
            new Form(Kind.FAILURE, "BAD SU (?<user>\\S+) to (?<target>.*) on \\S+"),
            new Form(Kind.SUCCESS, "(?<user>\\S+) to (?<target>\\S+) on /\\S+"));

    private SuMessages() {}

    static Meaning read(String message) {
        for (Form form : FORMS) {
            Matcher match = form.pattern().matcher(message);
            if (match.matches()) {
                String user = MessageText.unlessEmpty(match.group("user"));
                String target = match.group("target");
                return new LoginEvent(
                        form.kind(),
                        form.kind() == Kind.FAILURE
                                ? new Login(
                                        Login.SU, Login.WRONG_PASSWORD, Login.PASSWORD, user, target, RemoteHost.LOCAL)
                                : new Login(Login.SU, null, null, user, target, RemoteHost.LOCAL));
            }
        }
        return message.startsWith("FAILED ") ? LoginNote.MALFORMED : LoginNote.NO_ATTEMPT;
    }
}
