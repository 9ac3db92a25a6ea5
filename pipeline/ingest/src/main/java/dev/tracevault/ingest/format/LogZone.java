package dev.tracevault.ingest.format;

import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * The zone in which a log's classic lines were read. A source's row keeps it for the log's later parts.
 *
 * @param family see {@link LogStart#family}
 */
public record LogZone(ZoneId zone, Basis basis, int family) {
    /** Where the zone first came from. These names are stored. */
    public enum Basis {
        STATED,
        SHOWN,
        MACHINE,
        DEFAULT
    }

    /** For a source that recorded no zone, as those of the first release did not. */
    static final LogZone UNRECORDED = new LogZone(ZoneOffset.UTC, Basis.DEFAULT, LogStart.NO_FAMILY);

    public static LogZone parse(String stored) {
        String[] words = stored.split(" ", -1);
        return new LogZone(ZoneId.of(words[0]), Basis.valueOf(words[1]), Integer.parseInt(words[2]));
    }

    /** The value of {@code sources._chosen_zone}. */
    public String stored() {
        return zone.getId() + " " + basis.name() + " " + family;
    }

    /** A mere guess is made afresh for each file, so that it follows a change of the machine's zone. */
    boolean passesToSiblings() {
        return family != LogStart.NO_FAMILY && (basis == Basis.STATED || basis == Basis.SHOWN);
    }
}
