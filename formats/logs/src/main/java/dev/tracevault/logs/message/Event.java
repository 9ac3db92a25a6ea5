package dev.tracevault.logs.message;

import org.jspecify.annotations.Nullable;

/**
 * A line's evidence of login attempts. Other lines may tell of the same ones.
 *
 * @param module the PAM module that wrote the line, or empty
 * @param command what sudo has let the user run, or null
 */
public record Event(
        Kind kind,
        Login login,
        long count,
        String module,
        @Nullable SudoCommand command) implements Meaning {
    /** The kinds up to {@link #FAILURE} go from the weakest account of a failure to the best. */
    public enum Kind {
        /** sshd names a user whom it will refuse, before any credentials. */
        ARRIVAL,
        /** A client that named a user has not got in. A server that takes only keys logs nothing more. */
        DEPARTURE,
        PAM_FAILURE,
        /** sshd passes on PAM's refusal of a keyboard-interactive login. */
        PAM_REFUSAL,
        /** The program's own verdict. */
        FAILURE,
        /** PAM sums up the failures that followed its first. */
        PAM_MORE_FAILURES,
        /** A module has accepted the password, which an earlier one may have refused. */
        PAM_SUCCESS,
        SUCCESS,
        SESSION
    }

    Event(Kind kind, Login login, long count, String module) {
        this(kind, login, count, module, null);
    }

    Event(Kind kind, Login login) {
        this(kind, login, 1, "");
    }

    /** Repeats may be nested, and their product overflow; no log has such a number. */
    public Meaning times(long times) {
        return times > Integer.MAX_VALUE / count
                ? Remark.MALFORMED
                : new Event(kind, login, count * times, module, command);
    }
}
