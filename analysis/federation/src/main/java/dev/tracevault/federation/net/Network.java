package dev.tracevault.federation.net;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * A peer's only access to other peers, the clock and randomness, so that the same code runs on sockets and in the
 * simulator. All handlers and timers of one peer run on one thread. Messages between two peers may be lost, but are
 * never reordered.
 */
public abstract class Network {
    private final Map<Class<?>, BiConsumer<Contact, Message>> handlers = new HashMap<>();

    private Consumer<Contact> senders = sender -> {};

    public abstract Contact self();

    /** How long a peer may be silent before it counts as failed. */
    public abstract Duration failureTimeout();

    public abstract long nowMicros();

    public abstract RandomGenerator random();

    public abstract void send(Contact to, Message message);

    public abstract void after(Duration delay, Runnable task);

    /** Runs slow work on another thread, and then calls {@code done} or {@code failed} on the peer's thread. */
    public abstract <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed);

    public final <M extends Message> void on(Class<M> type, BiConsumer<Contact, M> handler) {
        handlers.put(type, (from, message) -> handler.accept(from, type.cast(message)));
    }

    /** Sets a listener that is given the sender of every message, whatever its type. */
    public final void onAny(Consumer<Contact> listener) {
        senders = listener;
    }

    public final void deliver(Contact from, Message message) {
        senders.accept(from);
        handlers.getOrDefault(message.getClass(), (sender, unexpected) -> {}).accept(from, message);
    }

    /** Repeats a task for as long as it returns true. */
    public final void every(Duration period, BooleanSupplier task) {
        after(period, () -> {
            boolean goesOn = true;
            try {
                goesOn = task.getAsBoolean();
            } finally {
                if (goesOn) {
                    every(period, task);
                }
            }
        });
    }

    public final Duration heartbeatPeriod() {
        return failureTimeout().dividedBy(4);
    }

    public final boolean isOlder(long micros, Duration age) {
        return nowMicros() - micros > age.toNanos() / 1000;
    }
}
