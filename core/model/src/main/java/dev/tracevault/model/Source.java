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
 * {@code skip}, {@code skipLine}, {@code countKnown} and {@code hint}. Only the thread that reads the input in order may change the rest.
 */
public final class Source {
    /** Stands for a line number that is not known. */
    public static final long NO_LINE = 0;

    /** An input can choose the words of some causes. Past this many, the rest are counted together. */
    private static final int MAX_CAUSES = 100;

    private static final String OTHER_NOTES = "records of still other kinds";
    private static final String OTHER_LOSSES = "records that could not be decoded for still other reasons";

    /** A copy of the counts, which a Spark task sends to the driver. */
    public record Account(
            long records,
            long skipped,
            long linesWithoutRows,
            Map<String, Long> notes,
            Map<String, Long> firstSkippedLines,
            Map<Long, Long> known,
            List<String> hints,
            long firstMicros,
            long lastMicros)
            implements Serializable {}

    private final long id;
    private final long startOffset;
    private final Map<String, LongAdder> countsByCause = new ConcurrentHashMap<>();
    private final Map<String, Long> firstLineByLoss = new ConcurrentHashMap<>();
    private final LongAdder linesWithoutRows = new LongAdder();
    private final Map<Long, Long> knownByHolder = new ConcurrentHashMap<>();
    private final LongAdder skipped = new LongAdder();
    private final Set<String> hints = new ConcurrentSkipListSet<>();
    private final Set<Long> clockOffsetMinutes = new TreeSet<>();
    private long records;
    private long expectedRecords;
    private long lineNumber = NO_LINE;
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

    /** The number of the line that is being read in order, counted from 1 at the start of the file; or {@link #NO_LINE}. */
    public long lineNumber() {
        return lineNumber;
    }

    public void setLineNumber(long number) {
        lineNumber = number;
    }

    /** Announces about how many more records Spark tasks will count later. */
    public void expectRecords(long count) {
        expectedRecords += count;
    }

    public boolean hasRecords() {
        return records > 0 || expectedRecords > 0;
    }

    public Account account() {
        return new Account(
                records,
                skipped(),
                linesWithoutRows.sum(),
                notes(),
                firstSkippedLines(),
                known(),
                hints(),
                firstMicros,
                lastMicros);
    }

    public void add(Account other) {
        records += other.records();
        skipped.add(other.skipped());
        linesWithoutRows.add(other.linesWithoutRows());
        other.firstSkippedLines().forEach(this::recordLoss);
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
        boolean hasRoom = countsByCause.size() < MAX_CAUSES
                || countsByCause.containsKey(cause)
                || firstLineByLoss.containsKey(cause);
        countsByCause
                .computeIfAbsent(hasRoom ? cause : OTHER_NOTES, unused -> new LongAdder())
                .add(count);
    }

    /** Counts a line of a log that holds nothing to store. */
    public void passOverLine(String cause) {
        linesWithoutRows.increment();
        note(cause);
    }

    /** Counts a line of a log that could not be decoded. Its number may be {@link #NO_LINE}. */
    public void skipLine(String cause, long number) {
        linesWithoutRows.increment();
        skipped.increment();
        note(recordLoss(cause, number));
    }

    /** Counts a record that could not be decoded. */
    public void skip(String cause) {
        skip(cause, 1);
    }

    public void skip(String cause, long count) {
        skipped.add(count);
        note(recordLoss(cause, NO_LINE), count);
    }

    /** Returns the cause to count under. One line without a number makes the first unknown, as NO_LINE is the least. */
    private String recordLoss(String cause, long line) {
        String counted =
                firstLineByLoss.size() < MAX_CAUSES || firstLineByLoss.containsKey(cause) ? cause : OTHER_LOSSES;
        if (line < firstLineByLoss.getOrDefault(counted, Long.MAX_VALUE)) {
            firstLineByLoss.merge(counted, line, Math::min);
        }
        return counted;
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

    /** For each cause of skipped records, the number of the first one's line, or {@link #NO_LINE}. */
    public Map<String, Long> firstSkippedLines() {
        return new TreeMap<>(firstLineByLoss);
    }

    /** Whether it is a log in which no line had anything to store. */
    public boolean hasOnlyLinesWithoutRows() {
        return records > 0 && linesWithoutRows.sum() >= records;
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
