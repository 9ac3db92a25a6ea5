package dev.tracevault.query.internal;

import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.Table;
import dev.tracevault.vault.internal.DataFile;
import java.io.Serializable;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Times from {@code first} to {@code last}, both included, in microseconds since 1970. */
public record MicrosRange(long first, long last) implements Serializable {
    public static final MicrosRange ALL = new MicrosRange(Long.MIN_VALUE, Long.MAX_VALUE);

    public static MicrosRange at(long micros) {
        return new MicrosRange(micros, micros);
    }

    public static MicrosRange of(DataFile file) {
        return new MicrosRange(file.minTsMicros(), file.maxTsMicros());
    }

    /** A reference table is whole in every query: when it was loaded says nothing about what it describes. */
    public static MicrosRange of(Table table, TimeRange range) {
        if (table.isReference()) {
            return ALL;
        }
        return new MicrosRange(
                range.from() == null ? ALL.first : roundUp(range.from()),
                range.to() == null ? ALL.last : roundUp(range.to()) - 1);
    }

    /** The files that may have rows in this range, earliest first. */
    public List<DataFile> select(List<DataFile> files) {
        return files.stream()
                .filter(file -> overlaps(of(file)))
                .sorted(Comparator.comparingLong(DataFile::minTsMicros))
                .toList();
    }

    public boolean contains(long micros) {
        return first <= micros && micros <= last;
    }

    boolean encloses(MicrosRange other) {
        return first <= other.first && other.last <= last;
    }

    public boolean overlaps(MicrosRange other) {
        return Math.max(first, other.first) <= Math.min(last, other.last);
    }

    /** Times that no row can carry are brought just outside those that it can, so nothing overflows. */
    private static long roundUp(Instant time) {
        long seconds = Math.max(-1, Math.min(time.getEpochSecond(), RowWriter.MAX_MICROS / 1_000_000 + 1));
        return seconds * 1_000_000 + (time.getNano() + 999) / 1000;
    }
}
