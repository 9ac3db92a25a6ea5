package dev.tracevault.vault.file;

import dev.tracevault.model.Micros;
import java.io.Serializable;
import java.time.Instant;

/**
 * When a collector received a file's rows. A row ages from the later of this and its own time, so that those of a
 * sender whose clock is slow are kept as long as any other.
 *
 * @param latestMicros no row arrived later
 * @param lagMicros no row arrived longer than this after its own time. It keeps the earlier rows of a merged file from
 *     being as young as its last
 */
public record Arrival(long latestMicros, long lagMicros) implements Serializable {
    /** For rows that age by their own time alone. */
    public static final Arrival NONE = new Arrival(0, 0);

    public static Arrival of(DataFile file, Instant now) {
        return new Arrival(Micros.of(now), Math.max(0, Micros.of(now) - file.minTsMicros()));
    }

    /** That of a file with the rows of both. */
    public Arrival mergedWith(Arrival other) {
        return new Arrival(Math.max(latestMicros, other.latestMicros), Math.max(lagMicros, other.lagMicros));
    }

    /** The time from which a row with this time of its own ages. */
    public long agesFrom(long ownMicros) {
        return Math.max(ownMicros, Math.min(latestMicros, ownMicros + lagMicros));
    }
}
