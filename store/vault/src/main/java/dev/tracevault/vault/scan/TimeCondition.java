package dev.tracevault.vault.scan;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import java.util.concurrent.TimeUnit;

/** Makes filters of SQL's comparisons of {@code ts} or {@code day} with a constant, for every engine. */
public enum TimeCondition {
    BEFORE,
    AT_MOST,
    EQUAL,
    AT_LEAST,
    AFTER;

    public static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);

    /** The same comparison with its sides swapped. */
    public TimeCondition flipped() {
        return switch (this) {
            case BEFORE -> AFTER;
            case AT_MOST -> AT_LEAST;
            case EQUAL -> EQUAL;
            case AT_LEAST -> AT_MOST;
            case AFTER -> BEFORE;
        };
    }

    /** Compares {@code ts}, once it is rounded down to a whole number of {@code unitMicros}, with a time. */
    public Filter toFilter(long unitMicros, long micros) {
        // Infinity would overflow below.
        long constant = Math.max(-DAY_MICROS, Math.min(micros, RowWriter.MAX_MICROS + DAY_MICROS));
        long firstNotBefore = -Math.floorDiv(-constant, unitMicros) * unitMicros;
        long firstAfter = (Math.floorDiv(constant, unitMicros) + 1) * unitMicros;
        return new Filter.Range(
                Table.TS,
                switch (this) {
                    case BEFORE -> new Bounds(Long.MIN_VALUE, firstNotBefore - 1);
                    case AT_MOST -> new Bounds(Long.MIN_VALUE, firstAfter - 1);
                    case EQUAL -> new Bounds(firstNotBefore, firstAfter - 1);
                    case AT_LEAST -> new Bounds(firstNotBefore, Long.MAX_VALUE);
                    case AFTER -> new Bounds(firstAfter, Long.MAX_VALUE);
                });
    }
}
