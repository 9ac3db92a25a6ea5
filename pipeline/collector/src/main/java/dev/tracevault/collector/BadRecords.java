package dev.tracevault.collector;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.collector.spool.Segment;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records of one roll that break a decoder. A failure may come long after its cause, or on another thread, so the
 * cause is found by trials: it ends the shortest part of the roll that fails without touching the vault.
 *
 * <p>A record's place counts from the segment's first. Those of the saved state come before it, and are negative.
 */
final class BadRecords {
    private final Spool spool;
    private final Segment segment;
    private final CollectorSettings settings;
    private final Tallies tallies;
    private final NavigableMap<Long, Received> byPlace = new TreeMap<>();
    private final Set<String> failures = new TreeSet<>();
    private int keptRecords;

    /** Carries a decoder's failure past the code that reads the spool, whose own failures are no record's fault. */
    private static final class Broken extends RuntimeException {
        private static final long serialVersionUID = 1;

        Broken(Throwable cause) {
            super(cause);
        }
    }

    private interface Decoding {
        void run() throws IOException;
    }

    /** The last record that it read, and why it failed. */
    private record Trial(
            long lastPlace,
            @Nullable Received last,
            @Nullable Throwable failure) {}

    BadRecords(Spool spool, Segment segment, CollectorSettings settings, Tallies tallies) {
        this.spool = spool;
        this.segment = segment;
        this.settings = settings;
        this.tallies = tallies;
    }

    boolean isOf(Segment other) {
        return segment.equals(other);
    }

    Set<Long> places() {
        return byPlace.keySet();
    }

    /** Gives the saved state, without its bad records. */
    void restore(Decoders decoders) throws IOException {
        List<Received> state = savedState();
        for (int index = 0; index < state.size(); index++) {
            if (!byPlace.containsKey((long) index - state.size())) {
                decoders.restore(state.get(index));
            }
        }
    }

    /** Looks for a bad record among the saved state and the segment's first records. False if none is to blame. */
    boolean findCauseOf(Throwable failure, long records) throws IOException, InterruptedException {
        if (causes(failure)
                .anyMatch(cause -> cause instanceof IOException || cause instanceof KeyUnavailableException)) {
            return false;
        }
        List<Received> state = savedState();
        Trial failed = tryUpTo(state, records);
        long goodEnd = -state.size();
        if (failed.failure() == null || tryUpTo(state, goodEnd).failure() != null) {
            return false;
        }
        // Most often it is the last record that was read.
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

    /** Counts them in the roll, and keeps them beside its segment. */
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
        Received record = failed.last();
        Throwable failure = failed.failure();
        if (record == null || failure == null) {
            return false;
        }
        ByteBuffer copy = ByteBuffer.allocate(record.bytes().remaining());
        byPlace.put(
                failed.lastPlace(),
                record.as(record.kind(), copy.put(record.bytes().duplicate()).flip()));
        // Without its message, which may quote the record.
        causes(failure)
                .reduce((outer, inner) -> inner)
                .ifPresent(root -> failures.add(root.getClass().getSimpleName()));
        tallies.add(Decoders.inputOf(record.kind(), record.name()), record.from(), Tallies.Count.SET_ASIDE, 1);
        return true;
    }

    /** Decodes the records before a place, then ends a roll and stops, so that nothing is still held back. */
    private Trial tryUpTo(List<Received> state, long end) throws IOException, InterruptedException {
        Decoders decoders = new Decoders(settings.ingest(), new Tallies(), Runnable::run, null);
        Roll roll = new Roll(segment, settings.roll(), places(), null);
        long place = -state.size();
        Trial read = new Trial(place - 1, null, null);
        try (Spool.Blocks blocks = spool.blocksOf(segment)) {
            for (; place < Math.min(0, end); place++) {
                Received record = state.get((int) (place + state.size()));
                if (!byPlace.containsKey(place)) {
                    read = new Trial(place, record, null);
                    watch(() -> decoders.restore(record));
                }
            }
            watch(() -> decoders.begin(roll));
            for (byte[] block; place < end && (block = blocks.next()) != null; ) {
                List<Received> records = new ArrayList<>();
                Received.readAll(block, records::add);
                for (int index = 0; index < records.size() && place < end; index++, place++) {
                    Received record = records.get(index);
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
        } catch (Broken broken) {
            return new Trial(read.lastPlace(), read.last(), broken);
        }
    }

    private List<Received> savedState() throws IOException {
        List<Received> state = new ArrayList<>();
        spool.readState(state::add);
        return state;
    }

    private static void watch(Decoding decoding) throws IOException {
        try {
            decoding.run();
        } catch (RuntimeException | StackOverflowError e) {
            throw new Broken(e);
        }
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause);
    }
}
