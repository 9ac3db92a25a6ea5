package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;

/** Why a syslog message gives no login attempt, or what else the summary should say of it. */
enum LoginNote implements Meaning.Note {
    NO_ATTEMPT("line that reports no login attempt", false),
    /** sshd's connection has ended, so later lines with this process id are about another connection. */
    DISCONNECT("line that reports no login attempt", false),
    SUDO_EXIT("line in which sudo repeats a command that has ended", false),
    UNMATCHED_SUDO_EXIT("sudo command that ends like an exit status but whose start is not in the log, counted", false),
    SUDO_CONTINUED("rest of a command that sudo split over several lines, not stored", false),
    PARTIAL_LINE("part of a container's line, which is read with its last part", false),
    NO_PROGRAM("line that names no program", false),
    FOREIGN("login message from an unknown program, not counted", false),
    UNCLEAR_SOURCE("attempt whose address the client may have forged, stored without it", false),
    MALFORMED("login message that is cut short or not understood", true);

    private final String cause;
    private final boolean isLoss;

    LoginNote(String cause, boolean isLoss) {
        this.cause = cause;
        this.isLoss = isLoss;
    }

    @Override
    public String cause() {
        return cause;
    }

    @Override
    public boolean isLoss() {
        return isLoss;
    }

    @Override
    public boolean affectsLaterLines() {
        return this == DISCONNECT || this == SUDO_EXIT;
    }
}
