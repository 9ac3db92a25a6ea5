package dev.tracevault.ingest.format;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.Flow;
import dev.tracevault.netflow.FlowBatch;
import dev.tracevault.netflow.FlowSink;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Writes flows on every thread. Decoding must follow the order of the input, for the templates, but is quick; formatting,
 * compressing and encrypting rows is most of the work, and needs no order.
 */
public final class FlowWriters implements FlowSink {
    private static final int BATCH_FLOWS = 2048;

    private final Executor workers;
    private final Lane[] lanes;
    private int current;

    public FlowWriters(Executor workers, int threads, Supplier<RowSink> sinks) {
        this.workers = workers;
        // More lanes than threads, so that the others have work while one finishes a stripe.
        this.lanes = new Lane[threads == 1 ? 1 : 4 * threads];
        Arrays.setAll(lanes, index -> new Lane(sinks));
    }

    @Override
    public Flow append() {
        if (lanes[current].batch.size() == BATCH_FLOWS) {
            lanes[current].start();
            current = idleLane();
        }
        return lanes[current].batch.append();
    }

    /** Returns once every flow has been written. */
    public void finish() {
        lanes[current].start();
        Stream.of(lanes).forEach(lane -> lane.written.join());
    }

    /** Waits for a lane to become free, which limits the memory that unwritten flows take. */
    private int idleLane() {
        while (true) {
            for (int index = 0; index < lanes.length; index++) {
                if (lanes[index].written.isDone()) {
                    lanes[index].written.join();
                    return index;
                }
            }
            CompletableFuture.anyOf(Stream.of(lanes).map(lane -> lane.written).toArray(CompletableFuture[]::new))
                    .join();
        }
    }

    /** A batch with its own sink, which is either being filled or being written. */
    private final class Lane {
        private final FlowBatch batch = new FlowBatch();
        private final RowSink sink;
        private CompletableFuture<?> written = CompletableFuture.completedFuture(null);

        Lane(Supplier<RowSink> sinks) {
            sink = sinks.get();
        }

        void start() {
            written = CompletableFuture.runAsync(() -> batch.drainTo(sink.writer(Flows.TABLE)), workers);
        }
    }
}
