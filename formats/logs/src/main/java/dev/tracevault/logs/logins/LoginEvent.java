package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;
import org.jspecify.annotations.Nullable;

/**
 * A line's evidence of login attempts. Other lines may tell of the same ones.
 *
 * @param module the PAM module that wrote the line, or empty
 * @param command what sudo has let the user run, or null
 */
record LoginEvent(
        Kind kind,
        Login login,
        long count,
        String module,
        @Nullable SudoCommand command) implements Meaning {
    /** The kinds up to {@link #FAILURE} are in order, from the weakest report of a failure to the best. */
    enum Kind {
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

    LoginEvent(Kind kind, Login login, long count, String module) {
        this(kind, login, count, module, null);
    }

    LoginEvent(Kind kind, Login login) {
        this(kind, login, 1, "");
    }

    /**
     * Returns this event repeated. Repeats may be nested, so a count that would overflow is taken for a malformed line.
     */
    Meaning times(long times) {
        return times > Integer.MAX_VALUE / count
                ? LoginNote.MALFORMED
                : new LoginEvent(kind, login, count * times, module, command);
    }

    @Override
    public boolean affectsLaterLines() {
        return true;
    }
}
