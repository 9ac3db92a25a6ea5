package dev.tracevault.capture;

import dev.tracevault.capture.framing.Split;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** Reuses splits once the consumer is done with their packets. */
final class SplitPool {
    private record ReleasedSplit(Split split, CompletableFuture<?> done) {}

    private final PacketConsumer consumer;
    private final int maxUnconsumed;
    private final Deque<ReleasedSplit> released = new ArrayDeque<>();

    SplitPool(PacketConsumer consumer, int maxUnconsumed) {
        this.consumer = consumer;
        this.maxUnconsumed = maxUnconsumed;
    }

    /** Returns a free split. It waits for the consumer if too many are in use, which bounds the memory in flight. */
    Split take() {
        ReleasedSplit oldest = released.peek();
        if (oldest == null || (!oldest.done().isDone() && released.size() < maxUnconsumed)) {
            return new Split();
        }
        released.remove().done().join();
        return oldest.split();
    }

    /** Takes back a split whose packets the consumer has been given. */
    void release(Split split) {
        released.add(new ReleasedSplit(split, consumer.flush()));
    }

    void releaseUnused(Split split) {
        released.addFirst(new ReleasedSplit(split, CompletableFuture.completedFuture(null)));
    }

    void awaitConsumer() {
        consumer.flush().join();
        released.forEach(one -> one.done().join());
    }
}
