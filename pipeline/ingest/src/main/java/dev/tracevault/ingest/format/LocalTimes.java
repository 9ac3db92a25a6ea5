package dev.tracevault.ingest.format;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * What is known of times that leave out their year or their zone, before any input is read.
 *
 * @param year the year of a log's first line; it is inferred if null
 * @param zone the zone that the user gave; if null, {@link LogZones} chooses one for each log
 * @param machine null where no input can be this machine's own log, as with an upload
 */
public record LocalTimes(
        @Nullable Integer year,
        @Nullable ZoneId zone,
        @Nullable LocalMachine machine) implements Serializable {
    public static final LocalTimes UNSTATED = new LocalTimes(null, null);

    public LocalTimes(@Nullable Integer year, @Nullable ZoneId zone) {
        this(year, zone, null);
    }

    /** For inputs that do not say which machine wrote them. Such a file gives the same rows anywhere. */
    public ZoneId zoneOrUtc() {
        return zone == null ? ZoneOffset.UTC : zone;
    }
}
