package dev.tracevault.capture;

import dev.tracevault.capture.framing.Split;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** Reuses splits once the consumer is done with their packets. */
final class SplitPool {
    private record Busy(Split split, CompletableFuture<?> done) {}

    private final PacketConsumer consumer;
    private final int maxBusy;
    private final Deque<Busy> busy = new ArrayDeque<>();

    SplitPool(PacketConsumer consumer, int maxBusy) {
        this.consumer = consumer;
        this.maxBusy = maxBusy;
    }

    /** Waiting here for the consumer is what bounds the memory in flight. */
    Split take() {
        Busy oldest = busy.peek();
        if (oldest == null || (!oldest.done().isDone() && busy.size() < maxBusy)) {
            return new Split();
        }
        busy.remove().done().join();
        return oldest.split();
    }

    /** Takes back a split whose packets the consumer has been given. */
    void release(Split split) {
        busy.add(new Busy(split, consumer.flush()));
    }

    void releaseUnused(Split split) {
        busy.addFirst(new Busy(split, CompletableFuture.completedFuture(null)));
    }

    void awaitConsumer() {
        consumer.flush().join();
        busy.forEach(one -> one.done().join());
    }
}
