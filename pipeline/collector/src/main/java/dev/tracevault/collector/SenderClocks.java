package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.model.IpAddress;
import dev.tracevault.netflow.ExportTime;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Every sender's clock, and the messages that wait, in order, until its offset is decided. It goes only by the times in
 * the spool, so a segment that is read again gives the same rows.
 */
final class SenderClocks {
    /** What {@link #offsetOf} returns for a message that has to wait. */
    static final long HELD = Long.MIN_VALUE;

    private static final int MAX_CLOCKS = 16_384;
    private static final long MAX_HELD_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 8);

    /** What waits past a roll is written to the saved state. */
    private static final long MAX_CARRIED_BYTES = 1 << 20;

    private static final long MESSAGE_OVERHEAD_BYTES = 200;
    private static final long SHOWN_MICROS = TimeUnit.DAYS.toMicros(1);

    /** {@code device} tells apart the hosts behind a relay, or in a file. */
    private record Key(Stamping stamping, @Nullable IpAddress address, String file, long device) {
        Received.Kind kind() {
            return switch (stamping) {
                case EXPORT -> Received.Kind.EXPORT;
                case WITH_ZONE, LOCAL, IN_STATED_ZONE -> Received.Kind.SYSLOG;
                case FOLLOWED -> Received.Kind.LINES;
            };
        }
    }

    private final class Sender implements SenderClock.Verdict {
        final Key key;
        final SenderClock clock;

        /** Each with the time that it claims, as its {@code extra}. */
        final Deque<Received> held = new ArrayDeque<>(0);

        Sender(Key key, SenderClock clock) {
            this.key = key;
            this.clock = clock;
        }

        void hold(Received message) {
            held.add(message);
            heldBytes += bytesOf(message);
        }

        @Override
        public void reached(long offsetMicros) {
            while (!held.isEmpty()) {
                Received message = held.remove();
                heldBytes -= bytesOf(message);
                // A message cannot have come before it was written, so that offset is not this one's.
                boolean isAhead = message.extra() - offsetMicros > message.micros() + ExportTime.TOLERANCE_MICROS;
                released.accept(
                        message.as(key.kind(), message.bytes()), isAhead ? Math.max(0, offsetMicros) : offsetMicros);
            }
        }
    }

    private final ObjLongConsumer<Received> released;

    /** The one that has been quiet longest is first. */
    private final Map<Key, Sender> senders = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable Sender restored;
    private long heldBytes;

    /** {@code released} gets each message that was held, with its offset. */
    SenderClocks(ObjLongConsumer<Received> released) {
        this.released = released;
    }

    /** How far the message's time is ahead, once the sender's earlier messages have been released; or {@link #HELD}. */
    long offsetOf(Received message, Stamping stamping, long device, long claimedMicros) {
        if (heldBytes > MAX_HELD_BYTES) {
            senders.values().forEach(SenderClocks::decide);
        }
        Sender sender = senderOf(new Key(stamping, message.from(), message.name(), device));
        if (sender.clock.hear(message.micros(), claimedMicros, sender)) {
            return sender.clock.offsetMicros();
        }
        // A copy, as a view would keep its whole block in memory.
        byte[] bytes = Arrays.copyOfRange(
                message.array(),
                message.start(),
                message.start() + message.bytes().remaining());
        sender.hold(new Received(
                Received.Kind.HELD,
                message.nanos(),
                message.from(),
                message.name(),
                message.number(),
                claimedMicros,
                ByteBuffer.wrap(bytes)));
        return HELD;
    }

    /** Releases all but the messages that came too near to the roll's end to be judged. */
    void endRoll(long endMicros, boolean isLast) {
        Set<IpAddress> backlogged = relaysWithBacklogs();
        long carriedBytes = 0;
        for (Sender sender : senders.values()) {
            long bytes = sender.held.stream().mapToLong(SenderClocks::bytesOf).sum();
            if (!isLast && mayWait(sender, endMicros) && carriedBytes + bytes <= MAX_CARRIED_BYTES) {
                carriedBytes += bytes;
            } else if (sender.clock.isUnprovenBehind()
                    && sender.clock.isRound()
                    && backlogged.contains(sender.key.address())) {
                sender.clock.dismissRun(sender);
            } else {
                decide(sender);
            }
        }
    }

    /** In seconds, for those heard in the last day. Of the hosts behind one address, the one that is furthest off. */
    Map<Tallies.Sender, Long> offsets(long nowMicros) {
        Map<Tallies.Sender, Long> offsets = new HashMap<>();
        senders.forEach((key, sender) -> {
            if (sender.clock.isKnown() && nowMicros - sender.clock.heardMicros() < SHOWN_MICROS) {
                offsets.merge(
                        new Tallies.Sender(Decoders.inputOf(key.kind(), key.file()), key.address()),
                        sender.clock.offsetMicros() / 1_000_000,
                        (one, other) -> Math.abs(one) > Math.abs(other) ? one : other);
            }
        });
        return offsets;
    }

    List<Received> state() {
        List<Received> state = new ArrayList<>();
        senders.forEach((key, sender) -> {
            @SuppressWarnings("EnumOrdinal") // The enum says that its order is stored.
            int stamping = key.stamping().ordinal();
            state.add(new Received(
                    Received.Kind.CLOCK, 0, key.address(), key.file(), key.device(), stamping, sender.clock.stored()));
            state.addAll(sender.held);
        });
        return state;
    }

    void restore(Received record) {
        if (record.kind() == Received.Kind.HELD) {
            requireNonNull(restored).hold(record);
            return;
        }
        Stamping stamping = List.of(Stamping.values()).get((int) record.extra());
        Key key = new Key(stamping, record.from(), record.name(), record.number());
        restored = new Sender(key, SenderClock.readFrom(stamping, record.bytes().duplicate()));
        senders.put(key, restored);
    }

    /** A relay's backlog has hosts that are behind by any amount, and so some that seem by chance to be in a zone. */
    private Set<IpAddress> relaysWithBacklogs() {
        Map<IpAddress, Integer> oddLessRound = new HashMap<>();
        for (Sender sender : senders.values()) {
            if (sender.key.address() != null && !sender.held.isEmpty() && sender.clock.isUnprovenBehind()) {
                oddLessRound.merge(sender.key.address(), sender.clock.isRound() ? -1 : 1, Integer::sum);
            }
        }
        oddLessRound.values().removeIf(excess -> excess <= 0);
        return oddLessRound.keySet();
    }

    private Sender senderOf(Key key) {
        Sender sender = senders.get(key);
        if (sender == null) {
            if (senders.size() >= MAX_CLOCKS) {
                Sender quietest = senders.values().iterator().next();
                decide(quietest);
                senders.remove(quietest.key);
            }
            sender = new Sender(key, new SenderClock(key.stamping()));
            senders.put(key, sender);
        }
        return sender;
    }

    /** A long replay keeps starting runs, and must not wait for ever. */
    private static boolean mayWait(Sender sender, long endMicros) {
        return !sender.held.isEmpty()
                && sender.clock.isWorthWaitingAt(endMicros)
                && endMicros - sender.held.element().micros() < 2 * SenderClock.PAUSE_MICROS;
    }

    private static void decide(Sender sender) {
        if (!sender.held.isEmpty()) {
            sender.clock.decide(sender);
        }
    }

    private static long bytesOf(Received message) {
        return MESSAGE_OVERHEAD_BYTES + message.bytes().remaining();
    }
}
