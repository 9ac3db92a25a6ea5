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
 * All that a peer knows of the world, so that the same code runs on sockets and in the simulator. Every handler and timer
 * of one peer runs on one thread. Messages between two peers arrive in order, or not at all.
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

    /** Does slow work off the peer's thread, and then one of the two on it. */
    public abstract <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed);

    public final <M extends Message> void on(Class<M> type, BiConsumer<Contact, M> handler) {
        handlers.put(type, (from, message) -> handler.accept(from, type.cast(message)));
    }

    /** Hears who sent each message, of any type. */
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

    /** How often a peer shows that it is alive. */
    public final Duration heartbeatPeriod() {
        return failureTimeout().dividedBy(4);
    }

    public final boolean isOlder(long micros, Duration age) {
        return nowMicros() - micros > age.toNanos() / 1000;
    }
}
