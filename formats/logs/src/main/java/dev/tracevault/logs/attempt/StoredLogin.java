package dev.tracevault.logs.attempt;

import java.io.Serializable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A login that an earlier ingest stored, and whose session may be logged at the start of the next log.
 *
 * @param host empty if its line named none
 * @param account the one that was entered; for su, the target
 */
public record StoredLogin(
        long micros, String host, String service, @Nullable String account) implements Serializable {
    /** The longest time between a login and its session, where no process id ties the two lines together. */
    public static final long SESSION_DELAY_MICROS = TimeUnit.MINUTES.toMicros(1);
}
