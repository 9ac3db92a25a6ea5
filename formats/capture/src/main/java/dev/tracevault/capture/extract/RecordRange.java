package dev.tracevault.capture.extract;

import dev.tracevault.capture.framing.Boundary;

/**
 * The records of a capture from a boundary up to an offset, with the span of their times. If none has a time, {@code
 * firstMicros} is above {@code lastMicros}.
 */
public record RecordRange(Boundary start, long endOffset, long firstMicros, long lastMicros) {
    public boolean mayHold(long fromMicros, long toMicros) {
        return firstMicros > lastMicros || (lastMicros >= fromMicros && firstMicros <= toMicros);
    }

    /** This and the one that follows it. */
    RecordRange joinedWith(RecordRange next) {
        return new RecordRange(
                start, next.endOffset, Math.min(firstMicros, next.firstMicros), Math.max(lastMicros, next.lastMicros));
    }
}
