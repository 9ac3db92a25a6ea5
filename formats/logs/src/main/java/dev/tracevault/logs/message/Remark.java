package dev.tracevault.logs.message;

import dev.tracevault.model.Source;

/** Why a line gives no row. */
public enum Remark implements Meaning {
    NO_ATTEMPT("line that reports no login attempt", false),
    /** sshd's connection has ended, so later lines are about another. */
    DISCONNECT("line that reports no login attempt", false),
    SUDO_EXIT("line in which sudo repeats a command that has ended", false),
    UNMATCHED_SUDO_EXIT("sudo command that ends like an exit status but whose start is not in the log, counted", false),
    BLANK("blank line", false),
    HEADING("title, or marker of journalctl", false),
    CONTINUATION("indented line that continues a message", false),
    NO_PROGRAM("line that names no program", false),
    FOREIGN("login message from an unknown program, not counted", false),
    NOTHING_TO_REPEAT("repeat of a message that is not in the log", false),
    UNCLEAR_SOURCE("attempt whose address the client may have forged, stored without it", false),
    NO_TIME("line that does not start with a syslog time", true),
    BAD_HEADER("syslog message whose header has no time, or is not understood", true),
    BAD_JSON("line that is not a whole journal entry", true),
    NO_SUCH_DATE("line whose date is not in its year, or is before 1970", true),
    MALFORMED("login message that is cut short or not understood", true),
    TOO_LONG("line of more than 65,536 characters", true),
    UNFINISHED("last line that may be cut short; it is read once it has a line end", true);

    private final String cause;
    private final boolean lost;

    Remark(String cause, boolean lost) {
        this.cause = cause;
        this.lost = lost;
    }

    /** Whether the line may have held an attempt. */
    public boolean isLoss() {
        return lost;
    }

    @Override
    public boolean affectsLaterLines() {
        return this == DISCONNECT || this == SUDO_EXIT;
    }

    public void countIn(Source source) {
        if (lost) {
            source.skip(cause);
        } else {
            source.note(cause);
        }
    }
}
