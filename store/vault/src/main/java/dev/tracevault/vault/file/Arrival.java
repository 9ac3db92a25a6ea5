package dev.tracevault.vault.file;

import dev.tracevault.model.Micros;
import java.io.Serializable;
import java.time.Instant;

/**
 * When the collector received a file's rows. Expiry counts a row's age from its arrival if that is later than its own
 * time, so the rows of a sender with a slow clock are kept as long as any others.
 *
 * @param latestMicros when the last row arrived
 * @param lagMicros the longest delay between a row's own time and its arrival. It lets the early rows of a merged file
 *     expire before the late ones
 */
public record Arrival(long latestMicros, long lagMicros) implements Serializable {
    /** For rows that did not come through the collector, whose age depends only on their own time. */
    public static final Arrival NONE = new Arrival(0, 0);

    public static Arrival of(DataFile file, Instant now) {
        return new Arrival(Micros.of(now), Math.max(0, Micros.of(now) - file.minTsMicros()));
    }

    /** The arrival of a file that holds the rows of both files. */
    public Arrival mergedWith(Arrival other) {
        return new Arrival(Math.max(latestMicros, other.latestMicros), Math.max(lagMicros, other.lagMicros));
    }

    /** The time from which expiry counts the age of a row whose own time is {@code ownMicros}. */
    public long agesFrom(long ownMicros) {
        return Math.max(ownMicros, Math.min(latestMicros, ownMicros + lagMicros));
    }
}
