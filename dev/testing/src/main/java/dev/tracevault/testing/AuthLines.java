package dev.tracevault.testing;

import java.time.Instant;

/** Lines that sshd writes to an auth log. */
public final class AuthLines {
    /** The time is recent, because the collector delays a line with an old time while it checks the sender's clock. */
    @SuppressWarnings("TimeInStaticInitializer") // A user's line must be the same each time.
    private static final Instant NOW = Instant.now();

    private AuthLines() {}

    /** A whole line, with its time, host and newline. */
    public static String failedLogin(String user) {
        return NOW + " web sshd[" + Math.abs(user.hashCode() % 99_999) + "]: " + failureMessage(user) + "\n";
    }

    /** Only the message, without a syslog header. */
    public static String failureMessage(String user) {
        return "Failed password for " + user + " from 192.0.2.7 port " + (1024 + Math.abs(user.hashCode() % 60_000))
                + " ssh2";
    }
}
