package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;

/** Unwraps a message, and hands it to the reader for the program that wrote it. */
final class LoginMessages {
    private static final String REPEATED = "message repeated ";
    private static final String TIMES = " times: [";
    private static final String LAST_REPEATED = "last message repeated ";
    private static final String UNIX_MODULE = "pam_unix";

    private LoginMessages() {}

    static Meaning read(String program, String message) {
        if (message.startsWith(LAST_REPEATED) && (program.isEmpty() || program.equals("syslogd"))) {
            int end = MessageText.wordEnd(message, LAST_REPEATED.length());
            int times = MessageText.number(message, LAST_REPEATED.length(), end);
            return times > 0 && message.startsWith(" time", end) ? new Meaning.Repeat(times) : LoginNote.MALFORMED;
        }
        if (program.isEmpty()) {
            return LoginNote.NO_PROGRAM;
        }
        // Solaris puts [ID 800047 auth.info] ahead of every message.
        String text = message.startsWith("[ID ")
                ? message.substring(message.indexOf(']') + 1).stripLeading()
                : message;
        return text.startsWith(REPEATED) ? repeated(program, text) : single(program, text);
    }

    /** Returns the message that rsyslog's {@code message repeated N times} quotes. Any other message stays as it is. */
    static String withoutRepeatCount(String message) {
        int times = message.startsWith(REPEATED) ? message.indexOf(TIMES) : -1;
        return times < 0
                ? message
                : MessageText.withoutSuffix(message.substring(times + TIMES.length()), "]")
                        .strip();
    }

    static boolean isLoginProgram(String program) {
        return !serviceOf(program).isEmpty();
    }

    /** Whether a message's end shows that no name, address or count in it can have been cut off. */
    static boolean looksWhole(LoginEvent event, String message) {
        return message.endsWith("]")
                || switch (event.kind()) {
                    case SUCCESS, FAILURE ->
                        switch (event.login().service()) {
                            case Login.SSHD -> message.endsWith(" ssh2") || message.contains(" ssh2: ");
                            case Login.DROPBEAR -> false;
                            case Login.SU -> message.contains(" on ");
                            default -> true;
                        };
                    case SESSION -> message.endsWith(")") && message.contains(" by ");
                    case DEPARTURE -> message.endsWith(" ssh2");
                    default -> false;
                };
    }

    /** rsyslog's {@code message repeated N times: [ MESSAGE]} */
    private static Meaning repeated(String program, String message) {
        int end = MessageText.wordEnd(message, REPEATED.length());
        int times = MessageText.number(message, REPEATED.length(), end);
        if (times <= 0 || !message.startsWith(TIMES, end)) {
            return serviceOf(program).isEmpty() ? LoginNote.NO_ATTEMPT : LoginNote.MALFORMED;
        }
        Meaning meaning = single(program, withoutRepeatCount(message));
        if (meaning instanceof LoginEvent event) {
            return message.endsWith("]") ? event.times(times) : LoginNote.MALFORMED;
        }
        return meaning;
    }

    private static Meaning single(String program, String message) {
        String service = serviceOf(program);
        if (message.startsWith("pam_")) {
            return fromModule(service, message);
        }
        if (message.startsWith("PAM ")) {
            return PamMessages.read(
                    service.isEmpty() ? program : service, UNIX_MODULE, message.substring("PAM ".length()));
        }
        int module = program.endsWith(")") ? program.indexOf("(pam_") : -1;
        if (module > 0) { // Before 2006 the module was in the tag: sshd(pam_unix).
            return PamMessages.read(
                    program.substring(0, module), program.substring(module + 1, program.length() - 1), message);
        }
        if (message.startsWith("(pam_unix) ")) { // And Debian had it ahead of the message.
            return PamMessages.read(
                    service.isEmpty() ? program : service, UNIX_MODULE, message.substring("(pam_unix) ".length()));
        }
        return switch (service) {
            case Login.SSHD -> SshdMessages.read(message);
            case Login.DROPBEAR -> DropbearMessages.read(message);
            case Login.DOAS -> DoasMessages.read(message);
            case Login.SUDO -> SudoMessages.read(message);
            case Login.SU -> SuMessages.read(message);
            default -> resemblesSshd(message) ? LoginNote.FOREIGN : LoginNote.NO_ATTEMPT;
        };
    }

    /** {@code MODULE(SERVICE:PHASE): TEXT} */
    private static Meaning fromModule(String service, String message) {
        int end = MessageText.wordEnd(message, 0);
        int open = message.indexOf('(');
        int colon = message.indexOf(':');
        if (open < 0 || colon < open || colon >= end - 1 || end >= message.length() - 1) {
            return LoginNote.NO_ATTEMPT;
        }
        String claimed = message.substring(open + 1, colon);
        Meaning meaning = PamMessages.read(
                service.isEmpty() ? claimed : service, message.substring(0, open), message.substring(end + 1));
        return meaning instanceof LoginEvent
                        && service.isEmpty()
                        && !serviceOf(claimed).isEmpty()
                ? LoginNote.FOREIGN
                : meaning;
    }

    /** Tells the user that something is being missed, should sshd get yet another name. */
    private static boolean resemblesSshd(String message) {
        return (message.startsWith("Failed ") || message.startsWith("Accepted "))
                && SshdMessages.read(message) instanceof LoginEvent;
    }

    /** Empty for a program that is known only through PAM. */
    private static String serviceOf(String program) {
        return switch (program.startsWith("/") ? program.substring(program.lastIndexOf('/') + 1) : program) {
            case "sshd", "sshd-session", "sshd-auth" -> Login.SSHD;
            // Alpine builds sshd once more for PAM, and once for Kerberos.
            case "sshd.pam", "sshd-session.pam", "sshd-auth.pam", "sshd.krb5", "sshd-session.krb5", "sshd-auth.krb5" ->
                Login.SSHD;
            case "sudo", "sudo-rs" -> Login.SUDO;
            case "dropbear" -> Login.DROPBEAR;
            case "doas" -> Login.DOAS;
            case "su" -> Login.SU;
            default -> "";
        };
    }
}
