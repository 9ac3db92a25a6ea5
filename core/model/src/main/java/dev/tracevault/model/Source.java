package dev.tracevault.model;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One input of an ingest, with counts of the records that were read and skipped. Any thread may call {@code note},
 * {@code skip}, {@code countKnown} and {@code hint}. Only the thread that reads the input in order may change the rest.
 */
public final class Source {
    /** A copy of the counts, which a Spark task sends to the driver. */
    public record Account(
            long records,
            long skipped,
            Map<String, Long> notes,
            Map<Long, Long> known,
            List<String> hints,
            long firstMicros,
            long lastMicros)
            implements Serializable {}

    private final long id;
    private final long startOffset;
    private final Map<String, LongAdder> countsByCause = new ConcurrentHashMap<>();
    private final Map<Long, Long> knownByHolder = new ConcurrentHashMap<>();
    private final LongAdder skipped = new LongAdder();
    private final Set<String> hints = new ConcurrentSkipListSet<>();
    private final Set<Long> clockOffsetMinutes = new TreeSet<>();
    private long records;
    private long expectedRecords;
    private long firstMicros = Long.MAX_VALUE;
    private long lastMicros;
    private long endOffset;
    private @Nullable String damage;
    private OptionalLong earlierId = OptionalLong.empty();
    private @Nullable String zone;

    /** Records that begin before {@code startOffset} are in the vault already. */
    public Source(long id, long startOffset) {
        this.id = id;
        this.startOffset = startOffset;
    }

    public long id() {
        return id;
    }

    public long startOffset() {
        return startOffset;
    }

    /** The source that holds the records before the start offset. */
    public OptionalLong earlierId() {
        return earlierId;
    }

    public void continueFrom(long sourceId) {
        earlierId = OptionalLong.of(sourceId);
    }

    /** The value of {@code sources._chosen_zone}; null unless a time had no zone. */
    public @Nullable String zone() {
        return zone;
    }

    public void setZone(String stored) {
        zone = stored;
    }

    /** Records that the collector has taken this much off the times of a record. */
    public void noteClockOffset(long offsetMicros) {
        if (offsetMicros != 0) {
            clockOffsetMinutes.add(TimeUnit.MICROSECONDS.toMinutes(offsetMicros));
        }
    }

    /** The value of {@code sources._clock_offsets}; null unless a time was corrected. */
    public @Nullable String clockOffsets() {
        return clockOffsetMinutes.isEmpty()
                ? null
                : clockOffsetMinutes.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    public void countRecords(long count) {
        records += count;
    }

    /** Announces about how many more records Spark tasks will count later. */
    public void expectRecords(long count) {
        expectedRecords += count;
    }

    public boolean hasRecords() {
        return records > 0 || expectedRecords > 0;
    }

    public Account account() {
        return new Account(records, skipped(), notes(), known(), hints(), firstMicros, lastMicros);
    }

    public void add(Account other) {
        records += other.records();
        skipped.add(other.skipped());
        other.notes().forEach(this::note);
        other.known().forEach(this::countKnown);
        hints.addAll(other.hints());
        firstMicros = Math.min(firstMicros, other.firstMicros());
        lastMicros = Math.max(lastMicros, other.lastMicros());
    }

    public void includeTime(long micros) {
        firstMicros = Math.min(firstMicros, micros);
        lastMicros = Math.max(lastMicros, micros);
    }

    /** Counts an event that the user should know of, but that lost no record. The cause is stored in clear. */
    public void note(String cause) {
        note(cause, 1);
    }

    public void note(String cause, long count) {
        countsByCause.computeIfAbsent(cause, unused -> new LongAdder()).add(count);
    }

    /** Counts a record that could not be decoded. */
    public void skip(String cause) {
        skip(cause, 1);
    }

    public void skip(String cause, long count) {
        skipped.add(count);
        note(cause, count);
    }

    /** Adds advice that the user is shown once, such as what was assumed or what else to try. Hints are not stored. */
    public void hint(String advice) {
        hints.add(advice);
    }

    /** Counts records that are not stored, because the source with this id holds them already. */
    public void countKnown(long holderId, long count) {
        knownByHolder.merge(holderId, count, Long::sum);
    }

    /** How many of the records were known, by the id of the source that holds them. */
    public Map<Long, Long> known() {
        return new TreeMap<>(knownByHolder);
    }

    /** Records where the last whole record ends and, if unreadable bytes follow, what is wrong with them. */
    public void end(long offset, @Nullable String damage) {
        this.endOffset = offset;
        this.damage = damage;
    }

    public long records() {
        return records;
    }

    public List<String> hints() {
        return List.copyOf(hints);
    }

    public long skipped() {
        return skipped.sum();
    }

    public Map<String, Long> notes() {
        Map<String, Long> notes = new TreeMap<>();
        countsByCause.forEach((cause, count) -> notes.put(cause, count.sum()));
        return notes;
    }

    /** The earliest record's time, or 0 if none has one. */
    public long firstMicros() {
        return Math.min(firstMicros, lastMicros);
    }

    public long lastMicros() {
        return lastMicros;
    }

    public long endOffset() {
        return endOffset;
    }

    public @Nullable String damage() {
        return damage;
    }
}
