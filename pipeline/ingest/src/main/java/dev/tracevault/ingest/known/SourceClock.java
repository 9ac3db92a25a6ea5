package dev.tracevault.ingest.known;

import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.model.Micros;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a source's times were found. Sources whose clocks have one name give a record the same time.
 *
 * @param zone the one in which its lines without a zone were read
 * @param isGuessed whether its lines were taken as UTC only because they showed no zone
 * @param offsetsMicros what the collector took off its senders' times, to within a minute; zero is always among them
 */
record SourceClock(String name, @Nullable ZoneId zone, boolean isGuessed, List<Long> offsetsMicros) {

    /** The clock of the first release's sources, which did not record a zone. */
    static final SourceClock UNRECORDED = new SourceClock("unrecorded", null, false, List.of(0L));

    /**
     * @param chosenZone the value of {@code sources._chosen_zone}
     * @param clockOffsets the value of {@code sources._clock_offsets}
     */
    static SourceClock of(
            String kind, @Nullable String sensor, @Nullable String chosenZone, @Nullable String clockOffsets) {
        LogZone zone = chosenZone == null ? null : LogZone.parse(chosenZone);
        String name = zone == null ? "" : zone.zone().normalized().getId();
        List<Long> offsets = new ArrayList<>(List.of(0L));
        if (clockOffsets != null) {
            Stream.of(clockOffsets.split(" ", -1))
                    .forEach(minutes -> offsets.add(TimeUnit.MINUTES.toMicros(Long.parseLong(minutes))));
        }
        // A collector records no zone for what it receives, and each collector finds its own offsets.
        boolean isCollectors = clockOffsets != null || SourceSpan.isReceived(kind);
        return new SourceClock(
                isCollectors ? String.join(" ", name, kind, String.valueOf(sensor)) : name,
                zone == null ? null : zone.zone(),
                zone != null && zone.basis() == LogZone.Basis.DEFAULT,
                List.copyOf(offsets));
    }

    /** The time that a line without a zone gave, if this is what it was read as. */
    Optional<LocalDateTime> writtenAs(long micros) {
        return Optional.ofNullable(zone).map(read -> LocalDateTime.ofInstant(Micros.toInstant(micros), read));
    }

    boolean differsFrom(SourceClock other) {
        return !name.equals(other.name);
    }
}
