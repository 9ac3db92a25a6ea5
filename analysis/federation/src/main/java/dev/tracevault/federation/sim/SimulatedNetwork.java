package dev.tracevault.federation.sim;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.Protocol;
import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.model.TracevaultException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A discrete-event simulation of a network with a fixed latency, in which each host has a link of fixed speed in each
 * direction. The same seed gives the same run.
 */
public final class SimulatedNetwork {
    public static final Duration LATENCY = Duration.ofMillis(100);
    public static final Duration FAILURE_TIMEOUT = Duration.ofSeconds(15);

    private static final double BYTES_PER_MICROSECOND = 10.0 / Byte.SIZE;

    /** The overhead of each message: its length prefix and the TLS, TCP and IP headers. */
    private static final int HEADER_BYTES = 70;

    private record Event(long micros, long number, Runnable task) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return micros == other.micros ? Long.compare(number, other.number) : Long.compare(micros, other.micros);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Map<String, Host> hosts = new HashMap<>();
    private final Map<Class<?>, long[]> bytesByType = new HashMap<>();
    private final SplittableRandom random;
    private long nowMicros;
    private long eventCount;
    private @Nullable Message lastSized;
    private int lastSize;

    public SimulatedNetwork(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public Host addHost() {
        String name = "n" + hosts.size();
        Host host = new Host(new Contact(name, name, 0));
        hosts.put(name, host);
        return host;
    }

    public RandomGenerator random() {
        return random;
    }

    public double seconds() {
        return nowMicros / 1e6;
    }

    /** The bytes sent so far, leaving out messages of the given types. */
    public long bytesExcept(Set<Class<?>> types) {
        return bytesByType.entrySet().stream()
                .filter(entry -> !types.contains(entry.getKey()))
                .mapToLong(entry -> entry.getValue()[0])
                .sum();
    }

    public void runFor(Duration time) {
        runUntil(() -> false, time);
    }

    /** Returns whether the condition came true in time. */
    public boolean runUntil(BooleanSupplier condition, Duration limit) {
        long endMicros = nowMicros + limit.toNanos() / 1000;
        while (!condition.getAsBoolean()) {
            if (events.isEmpty() || events.element().micros() > endMicros) {
                nowMicros = endMicros;
                return false;
            }
            Event next = events.remove();
            nowMicros = next.micros();
            next.task().run();
        }
        return true;
    }

    /** One simulated machine. Computation takes no simulated time. */
    public final class Host extends Network {
        private final Contact self;
        private long sendsFromMicros;
        private final PriorityQueue<Event> arriving = new PriorityQueue<>();
        private final Map<Contact, Long> finishTimeBySender = new HashMap<>();
        private long virtualTime;
        private boolean isReceiving;
        private boolean hasFailed;
        private int partition;

        private Host(Contact self) {
            this.self = self;
        }

        public void fail() {
            hasFailed = true;
        }

        /** Only hosts in the same partition can reach each other. All hosts start in partition 0. */
        public void moveTo(int newPartition) {
            partition = newPartition;
        }

        @Override
        public Contact self() {
            return self;
        }

        @Override
        public Duration failureTimeout() {
            return FAILURE_TIMEOUT;
        }

        @Override
        public long nowMicros() {
            return nowMicros;
        }

        @Override
        public RandomGenerator random() {
            return random;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A heartbeat or a flood is one object, sent many times.
        public void send(Contact to, Message message) {
            Host target = requireNonNull(hosts.get(to.address()));
            if (target == this) {
                at(nowMicros, () -> deliver(self, message));
                return;
            }
            lastSize = message == lastSized ? lastSize : Protocol.WIRE.sizeOf(message) + HEADER_BYTES;
            lastSized = message;
            bytesByType.computeIfAbsent(message.getClass(), unused -> new long[1])[0] += lastSize;
            long takesMicros = (long) (lastSize / BYTES_PER_MICROSECOND);
            long leavesMicros = Math.max(nowMicros, sendsFromMicros);
            sendsFromMicros = leavesMicros + takesMicros;
            if (target.partition == partition) {
                target.at(leavesMicros + LATENCY.toNanos() / 1000, () -> target.receive(self, message, takesMicros));
            }
        }

        @Override
        public void after(Duration delay, Runnable task) {
            at(nowMicros + delay.toNanos() / 1000, task);
        }

        @Override
        public <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed) {
            at(nowMicros, () -> {
                T result;
                try {
                    result = work.get();
                } catch (TracevaultException e) {
                    failed.accept(e);
                    return;
                }
                done.accept(result);
            });
        }

        /**
         * Senders share the link by fair queueing, like TCP connections, so a heartbeat does not wait behind all of
         * another sender's rows.
         */
        private void receive(Contact from, Message message, long takesMicros) {
            long finishTime = Math.max(virtualTime, finishTimeBySender.getOrDefault(from, 0L)) + takesMicros;
            finishTimeBySender.put(from, finishTime);
            arriving.add(new Event(
                    finishTime,
                    eventCount++,
                    () -> at(nowMicros + takesMicros, () -> {
                        deliver(from, message);
                        receiveNext();
                    })));
            if (!isReceiving) {
                receiveNext();
            }
        }

        private void receiveNext() {
            Event next = arriving.poll();
            isReceiving = next != null;
            if (next == null) {
                finishTimeBySender.clear();
            } else {
                virtualTime = next.micros();
                next.task().run();
            }
        }

        private void at(long micros, Runnable task) {
            events.add(new Event(micros, eventCount++, () -> {
                if (!hasFailed) {
                    task.run();
                }
            }));
        }
    }
}
