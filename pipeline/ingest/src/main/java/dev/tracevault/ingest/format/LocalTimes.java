package dev.tracevault.ingest.format;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about times that leave out their year or their zone.
 *
 * @param year the year of a log's first line; it is inferred if null
 */
public record LocalTimes(@Nullable Integer year, @Nullable ZoneId zone) implements Serializable {
    public static final LocalTimes UNSTATED = new LocalTimes(null, null);

    /** The default is not the machine's own zone, so that a file gives the same rows anywhere. */
    public ZoneId zoneOrUtc() {
        return zone == null ? ZoneOffset.UTC : zone;
    }
}
