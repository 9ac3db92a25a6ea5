package dev.tracevault.collector;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.RecordCodec;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds and keeps the records of one roll that break a decoder. A failure may come long after its cause, or on another
 * thread, so the cause is found by trial runs that store nothing: it is the last record of the shortest run that fails.
 *
 * <p>A record's place counts from the first record of the segment. The saved state comes before that, so its places are
 * negative.
 */
final class BadRecords {
    private final Spool spool;
    private final SpoolSegment segment;
    private final CollectorSettings settings;
    private final SenderCounters counters;
    private final NavigableMap<Long, SpoolRecord> byPlace = new TreeMap<>();
    private final Set<String> failures = new TreeSet<>();
    private int keptRecords;

    /** Marks a failure as a decoder's. A failure to read the spool is no record's fault. */
    private static final class DecoderFailure extends RuntimeException {
        private static final long serialVersionUID = 1;

        DecoderFailure(Throwable cause) {
            super(cause);
        }
    }

    private interface Decoding {
        void run() throws IOException;
    }

    /** The last record that a trial run read, and why the run failed. */
    private record Trial(
            long lastPlace,
            @Nullable SpoolRecord last,
            @Nullable Throwable failure) {}

    BadRecords(Spool spool, SpoolSegment segment, CollectorSettings settings, SenderCounters counters) {
        this.spool = spool;
        this.segment = segment;
        this.settings = settings;
        this.counters = counters;
    }

    boolean isOf(SpoolSegment other) {
        return segment.equals(other);
    }

    Set<Long> places() {
        return byPlace.keySet();
    }

    /** Gives the decoders the saved state, without its bad records. */
    void restore(Decoders decoders) throws IOException {
        List<SpoolRecord> state = savedState();
        for (int index = 0; index < state.size(); index++) {
            if (!byPlace.containsKey((long) index - state.size())) {
                decoders.restore(state.get(index));
            }
        }
    }

    /**
     * Looks for a bad record in the saved state and the segment's first records. Returns false if no record is to
     * blame.
     */
    boolean findCauseOf(Throwable failure, long records) throws IOException, InterruptedException {
        if (causes(failure)
                .anyMatch(cause -> cause instanceof IOException || cause instanceof KeyUnavailableException)) {
            return false;
        }
        List<SpoolRecord> state = savedState();
        Trial failed = tryUpTo(state, records);
        long goodEnd = -state.size();
        if (failed.failure() == null || tryUpTo(state, goodEnd).failure() != null) {
            return false;
        }
        // This is a binary search. It starts with the last record that was read, which is most often the cause.
        for (long end = failed.lastPlace(); end > goodEnd; end = (goodEnd + failed.lastPlace() + 1) >> 1) {
            Trial trial = tryUpTo(state, end);
            if (trial.failure() == null) {
                goodEnd = end;
            } else {
                failed = trial;
            }
        }
        return add(failed);
    }

    /** Counts the bad records in the roll, and keeps them in a file beside its segment. */
    void setAside(Roll roll) throws IOException {
        if (byPlace.isEmpty()) {
            return;
        }
        Source source = roll.source("set aside", "collected-aside");
        source.countRecords(byPlace.size());
        source.skip("records that broke a decoder", byPlace.size());
        if (keptRecords < byPlace.size()) {
            spool.setAside(segment, byPlace.values().stream(), String.join(", ", failures));
            keptRecords = byPlace.size();
        }
    }

    private boolean add(Trial failed) {
        SpoolRecord record = failed.last();
        Throwable failure = failed.failure();
        if (record == null || failure == null) {
            return false;
        }
        byPlace.put(failed.lastPlace(), RecordCodec.copyOf(record));
        // Only the exception's class is kept, because its message may quote the record.
        causes(failure)
                .reduce((outer, inner) -> inner)
                .ifPresent(root -> failures.add(root.getClass().getSimpleName()));
        counters.add(record.input(), record.from(), SenderCounters.Count.SET_ASIDE, 1);
        return true;
    }

    /** Decodes the records before a place, then ends a roll and stops, so that nothing is still held back. */
    private Trial tryUpTo(List<SpoolRecord> state, long end) throws IOException, InterruptedException {
        Decoders decoders = new Decoders(settings.ingest(), new SenderCounters(), Runnable::run, null);
        Roll roll = new Roll(segment, settings.roll(), places(), null);
        long place = -state.size();
        Trial read = new Trial(place - 1, null, null);
        try (Spool.Blocks blocks = spool.blocksOf(segment)) {
            for (; place < Math.min(0, end); place++) {
                SpoolRecord record = state.get((int) (place + state.size()));
                if (!byPlace.containsKey(place)) {
                    read = new Trial(place, record, null);
                    watch(() -> decoders.restore(record));
                }
            }
            watch(() -> decoders.begin(roll));
            for (byte[] block; place < end && (block = blocks.next()) != null; ) {
                List<SpoolRecord> records = new ArrayList<>();
                RecordCodec.readAll(block, records::add);
                for (int index = 0; index < records.size() && place < end; index++, place++) {
                    SpoolRecord record = records.get(index);
                    if (!byPlace.containsKey(place)) {
                        read = new Trial(place, record, null);
                        watch(() -> decoders.accept(record));
                    }
                }
            }
            watch(() -> {
                decoders.end(roll.endMicros(), false).close();
                decoders.begin(roll);
                decoders.end(roll.endMicros(), true).close();
            });
            return read;
        } catch (DecoderFailure failure) {
            return new Trial(read.lastPlace(), read.last(), failure);
        }
    }

    private List<SpoolRecord> savedState() throws IOException {
        List<SpoolRecord> state = new ArrayList<>();
        spool.readState(state::add);
        return state;
    }

    private static void watch(Decoding decoding) throws IOException {
        try {
            decoding.run();
        } catch (RuntimeException | StackOverflowError e) {
            throw new DecoderFailure(e);
        }
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause);
    }
}
