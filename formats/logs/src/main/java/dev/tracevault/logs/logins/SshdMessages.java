package dev.tracevault.logs.logins;

import static dev.tracevault.logs.logins.MessageText.after;

import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads OpenSSH's messages.
 *
 * <p>The client chooses the user name, which sits between what sshd says of the outcome and of the address. So the
 * outcome is read only at a message's start and the address only from its end, and all between them is the name.
 */
final class SshdMessages {
    private static final String FROM = " from ";
    private static final String PORT = " port ";
    private static final String PROTOCOL = " ssh2";
    private static final String KEY_FOLLOWS = PROTOCOL + ": ";
    private static final String NONE = "none";
    private static final List<String> CLOSINGS =
            List.of("Connection closed by ", "Connection reset by ", "Disconnected from ");

    private static final List<String> ABORTS = List.of(
            "Disconnecting authenticating user ", "ssh_dispatch_run_fatal: Connection from authenticating user ");
    private static final List<String> DISCONNECTS = List.of(
            "Received disconnect from ",
            "Disconnecting: ",
            "Disconnecting invalid user ",
            "Timeout before authentication",
            "fatal: Timeout before authentication",
            "fatal: Read from socket failed",
            "fatal: Write failed",
            "error: Received disconnect from ");
    private static final String BY_ACCOUNT_RULES = " by PAM account configuration";

    private record Client(String user, boolean invalid, RemoteHost remoteHost) {
        LoginEvent event(Kind kind, @Nullable String reason, @Nullable String method) {
            String why = invalid && reason != null ? Login.INVALID_USER : reason;
            return new LoginEvent(
                    kind,
                    new Login(Login.SSHD, why, invalid && method == null ? NONE : method, user, null, remoteHost));
        }
    }

    private SshdMessages() {}

    static Meaning read(String whole) {
        String message = MessageText.withoutSuffix(whole, " [preauth]");
        String rest;
        if ((rest = after(message, "Failed ")) != null) {
            return verdict(rest, false);
        }
        if ((rest = after(message, "Accepted ")) != null) {
            return verdict(rest, true);
        }
        if (message.startsWith("Invalid user ") || message.startsWith("Illegal user ")) {
            return failure(client("i" + message.substring(1), FROM, false), Kind.ARRIVAL, Login.INVALID_USER, null);
        }
        if ((rest = after(message, "User ")) != null) {
            return barred(rest);
        }
        if ((rest = after(message, "error: maximum authentication attempts exceeded for ")) != null) {
            return failure(
                    client(MessageText.withoutSuffix(rest, PROTOCOL), FROM, true),
                    Kind.DEPARTURE,
                    "too_many_tries",
                    null);
        }
        if ((rest = after(message, "error: PAM: ")) != null) {
            return pamRefusal(rest);
        }
        for (String closing : CLOSINGS) {
            if ((rest = after(message, closing)) != null) {
                return departure(rest);
            }
        }
        for (String abort : ABORTS) {
            if ((rest = after(message, abort)) != null) {
                return aborted(rest);
            }
        }
        if ((rest = after(message, "fatal: Access denied for user ")) != null && rest.endsWith(BY_ACCOUNT_RULES)) {
            // After a good key, this is all that sshd logs.
            return new Client(MessageText.withoutSuffix(rest, BY_ACCOUNT_RULES), false, RemoteHost.LOCAL)
                    .event(Kind.DEPARTURE, Login.NOT_PERMITTED, null);
        }
        for (String disconnect : DISCONNECTS) {
            if (message.startsWith(disconnect)) {
                return LoginNote.DISCONNECT;
            }
        }
        return LoginNote.NO_ATTEMPT;
    }

    /** {@code METHOD for USER from HOST port N ssh2[: KEY]} */
    private static Meaning verdict(String text, boolean accepted) {
        int methodEnd = MessageText.wordEnd(text, 0);
        if (!text.startsWith(" for ", methodEnd)) {
            return LoginNote.NO_ATTEMPT; // Such as "Accepted key ... found at" and "Failed to allocate".
        }
        int device = text.indexOf('/');
        String method = text.substring(0, device >= 0 && device < methodEnd ? device : methodEnd);
        String rest = text.substring(methodEnd + " for ".length());
        boolean key = method.startsWith("publickey") || method.equals("hostbased");
        Client client = key || accepted || method.startsWith("gssapi")
                ? clientBeforeKey(rest, method)
                : client(MessageText.withoutSuffix(rest, PROTOCOL), FROM, true);
        if (client == null) {
            return LoginNote.MALFORMED;
        }
        if (accepted) {
            return client.event(Kind.SUCCESS, null, method);
        }
        return switch (method) {
            // Every client begins by asking which methods there are.
            case NONE ->
                client.invalid() ? client.event(Kind.DEPARTURE, Login.INVALID_USER, NONE) : LoginNote.NO_ATTEMPT;
            case Login.PASSWORD, Login.KEYBOARD_INTERACTIVE -> client.event(Kind.FAILURE, Login.WRONG_PASSWORD, method);
            default -> client.event(Kind.FAILURE, key ? "wrong_key" : "refused", method);
        };
    }

    /**
     * A certificate's ID and a host-based login's names come after the address, and the client writes those too. A
     * real account's name cannot imitate an address, so the first one is right. After any other name, the last one is,
     * unless it may be part of such a key.
     */
    private static @Nullable Client clientBeforeKey(String text, String method) {
        int first = text.indexOf(KEY_FOLLOWS);
        if (first < 0) {
            return client(MessageText.withoutSuffix(text, PROTOCOL), FROM, true);
        }
        if (invalidMarkLength(text) == 0) {
            return client(text.substring(0, first), FROM, true);
        }
        int last = text.endsWith(PROTOCOL) ? text.length() - PROTOCOL.length() : text.lastIndexOf(KEY_FOLLOWS);
        boolean keyHoldsText = method.equals("hostbased") || text.indexOf("-CERT", first) >= 0;
        if (keyHoldsText && text.indexOf(PORT) != text.lastIndexOf(PORT)) {
            return new Client(
                    text.substring(invalidMarkLength(text), Math.max(first, invalidMarkLength(text))),
                    true,
                    RemoteHost.UNCLEAR);
        }
        return client(text.substring(0, last), FROM, true);
    }

    /** {@code USER from HOST not allowed because ...}, said only of real accounts. */
    private static Meaning barred(String text) {
        int end = text.indexOf(" not allowed because ");
        Client client = end < 0 ? null : client(text.substring(0, end), FROM, false);
        return client == null ? LoginNote.NO_ATTEMPT : client.event(Kind.ARRIVAL, Login.INVALID_USER, NONE);
    }

    /** {@code ERROR for USER from HOST} */
    private static Meaning pamRefusal(String text) {
        int end = text.indexOf(" for ");
        if (end < 0 || text.startsWith("pam_")) { // The failure of a call, such as pam_open_session().
            return LoginNote.NO_ATTEMPT;
        }
        Client client = client(text.substring(end + " for ".length()), FROM, false);
        return failure(client, Kind.PAM_REFUSAL, Login.WRONG_PASSWORD, Login.KEYBOARD_INTERACTIVE);
    }

    /** {@code authenticating user USER HOST port N}, or the same of an invalid user. */
    private static Meaning departure(String text) {
        String named = invalidMarkLength(text) > 0 ? text : after(text, "authenticating user ");
        return named == null
                ? LoginNote.DISCONNECT
                : failure(client(named, " ", true), Kind.DEPARTURE, "gave_up", null);
    }

    /** {@code USER HOST port N: WHY}. The user is a real account, and the client's text is in the last part. */
    private static Meaning aborted(String text) {
        int port = text.indexOf(PORT);
        int end = port < 0 ? -1 : text.indexOf(':', port);
        return failure(end < 0 ? null : client(text.substring(0, end), " ", true), Kind.DEPARTURE, "gave_up", null);
    }

    private static Meaning failure(@Nullable Client client, Kind kind, String reason, @Nullable String method) {
        return client == null ? LoginNote.MALFORMED : client.event(kind, reason, method);
    }

    /** Reads {@code [invalid user ]USER SEPARATOR HOST[ port N]} backwards. */
    private static @Nullable Client client(String text, String separator, boolean needsPort) {
        int hostEnd = text.length();
        int lastWord = text.lastIndexOf(' ') + 1;
        int port = text.startsWith(PORT, lastWord - PORT.length()) ? MessageText.number(text, lastWord, hostEnd) : -1;
        if (port > 0xFFFF || (port < 0 && needsPort)) {
            return null;
        }
        if (port >= 0) {
            hostEnd = lastWord - PORT.length();
        }
        int hostStart = text.lastIndexOf(' ', hostEnd - 1) + 1;
        int userEnd = hostStart - separator.length();
        if (hostStart == hostEnd || !text.startsWith(separator, userEnd)) {
            return null;
        }
        int userStart = invalidMarkLength(text);
        return new Client(
                text.substring(Math.min(userStart, userEnd), userEnd),
                userStart > 0,
                RemoteHost.of(text.substring(hostStart, hostEnd), port));
    }

    private static int invalidMarkLength(String text) {
        return text.startsWith("invalid user ") || text.startsWith("illegal user ") ? "invalid user ".length() : 0;
    }
}
