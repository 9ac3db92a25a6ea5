package dev.tracevault.collector.clock;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.ClockState;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.collector.spool.SpoolRecord.HeldMessage;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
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
import org.jspecify.annotations.Nullable;

/**
 * Keeps every sender's clock, and holds a sender's messages in order until its offset is decided. It uses only the
 * times in the spool, so a segment that is read again gives the same rows.
 */
public final class SenderClocks {
    /** What {@link #offsetOf} returns for a message that has to wait. */
    public static final long HELD = Long.MIN_VALUE;

    private static final int MAX_CLOCKS = 16_384;
    private static final long MAX_HELD_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 8);

    /** Messages that wait past the end of a roll are written to the saved state, up to this size. */
    private static final long MAX_CARRIED_BYTES = 1 << 20;

    private static final long MESSAGE_OVERHEAD_BYTES = 200;
    private static final long SHOWN_MICROS = TimeUnit.DAYS.toMicros(1);

    /** {@code device} tells apart the hosts behind a relay, or in a file. */
    private record Key(
            TimestampKind timestampKind, @Nullable IpAddress address, String file, long device) {
        /** Gives a held message back the kind that it arrived as. */
        Received asReceived(HeldMessage held) {
            return switch (timestampKind) {
                case EXPORT -> new FlowDatagram(held.nanos(), held.from(), held.port(), 0, held.bytes());
                case WITH_ZONE, LOCAL, IN_STATED_ZONE ->
                    new SyslogMessage(held.nanos(), held.from(), held.port(), held.bytes());
                case FOLLOWED -> new FollowedLines(held.nanos(), held.file(), 0, 0, held.bytes());
            };
        }

        String input() {
            return switch (timestampKind) {
                case EXPORT -> FlowDatagram.INPUT;
                case WITH_ZONE, LOCAL, IN_STATED_ZONE -> SyslogMessage.INPUT;
                case FOLLOWED -> FollowRecord.INPUT;
            };
        }
    }

    private final class Sender implements SenderClock.Verdict {
        final Key key;
        final SenderClock clock;

        final Deque<HeldMessage> held = new ArrayDeque<>(0);

        Sender(Key key, SenderClock clock) {
            this.key = key;
            this.clock = clock;
        }

        void hold(HeldMessage message) {
            held.add(message);
            heldBytes += bytesOf(message);
        }

        @Override
        public void reached(long offsetMicros) {
            while (!held.isEmpty()) {
                HeldMessage message = held.remove();
                heldBytes -= bytesOf(message);
                // A message cannot arrive before it was written, so the offset does not apply to such a message.
                boolean isAhead =
                        message.claimedMicros() - offsetMicros > message.nanos() / 1000 + ExportTime.TOLERANCE_MICROS;
                released.accept(
                        key.asReceived(message),
                        message.claimedMicros(),
                        isAhead ? Math.max(0, offsetMicros) : offsetMicros);
            }
        }
    }

    /** Takes each message that was held, once its offset is decided. */
    public interface Released {
        void accept(Received message, long claimedMicros, long offsetMicros);
    }

    private final Released released;

    /** The sender that has been quiet longest is first. */
    private final Map<Key, Sender> senders = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable Sender restored;
    private long heldBytes;

    public SenderClocks(Released released) {
        this.released = released;
    }

    /**
     * Returns how far the message's time is ahead, after releasing the sender's earlier messages. It returns {@link
     * #HELD} if this message must wait.
     */
    public long offsetOf(Received message, TimestampKind timestampKind, long device, long claimedMicros) {
        if (heldBytes > MAX_HELD_BYTES) {
            senders.values().forEach(SenderClocks::decide);
        }
        String file = message instanceof FollowedLines lines ? lines.file() : "";
        Sender sender = senderOf(new Key(timestampKind, message.from(), file, device));
        if (sender.clock.observe(message.micros(), claimedMicros, sender)) {
            return sender.clock.offsetMicros();
        }
        // The bytes are copied, because a view would keep their whole block in memory.
        byte[] bytes = Arrays.copyOfRange(
                message.array(),
                message.start(),
                message.start() + message.bytes().remaining());
        sender.hold(new HeldMessage(
                message.nanos(), message.from(), file, portOf(message), claimedMicros, ByteBuffer.wrap(bytes)));
        return HELD;
    }

    /** Releases all but the messages that came too near to the roll's end to be judged. */
    public void endRoll(long endMicros, boolean isLast) {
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

    /**
     * Returns the offset in seconds of each sender that was heard in the last day. If several hosts share an address,
     * it is the largest of their offsets.
     */
    public Map<SenderCounters.Sender, Long> offsets(long nowMicros) {
        Map<SenderCounters.Sender, Long> offsets = new HashMap<>();
        senders.forEach((key, sender) -> {
            if (sender.clock.isKnown() && nowMicros - sender.clock.heardMicros() < SHOWN_MICROS) {
                offsets.merge(
                        new SenderCounters.Sender(key.input(), key.address()),
                        sender.clock.offsetMicros() / 1_000_000,
                        (one, other) -> Math.abs(one) > Math.abs(other) ? one : other);
            }
        });
        return offsets;
    }

    public List<SpoolRecord> state() {
        List<SpoolRecord> state = new ArrayList<>();
        senders.forEach((key, sender) -> {
            @SuppressWarnings("EnumOrdinal") // The enum says that its order is stored.
            int timestampKind = key.timestampKind().ordinal();
            state.add(new ClockState(key.address(), key.file(), key.device(), timestampKind, sender.clock.stored()));
            state.addAll(sender.held);
        });
        return state;
    }

    /** Is given every record of the saved state, and takes those that are its own. */
    public void restore(SpoolRecord record) {
        if (record instanceof HeldMessage message) {
            requireNonNull(restored).hold(message);
        } else if (record instanceof ClockState state) {
            TimestampKind kind = List.of(TimestampKind.values()).get(state.timestampKind());
            Key key = new Key(kind, state.from(), state.file(), state.device());
            restored = new Sender(key, SenderClock.readFrom(kind, state.clock().duplicate()));
            senders.put(key, restored);
        }
    }

    /**
     * Finds the relays that are sending a backlog. Their hosts are behind by any amount, so some offsets look like a
     * zone's by chance.
     */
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
            sender = new Sender(key, new SenderClock(key.timestampKind()));
            senders.put(key, sender);
        }
        return sender;
    }

    /**
     * Whether a sender's messages may wait past the roll's end. A long replay keeps starting new runs, and must not
     * wait for ever.
     */
    private static boolean mayWait(Sender sender, long endMicros) {
        return !sender.held.isEmpty()
                && sender.clock.isWorthWaitingAt(endMicros)
                && endMicros - sender.held.element().nanos() / 1000 < 2 * SenderClock.PAUSE_MICROS;
    }

    private static void decide(Sender sender) {
        if (!sender.held.isEmpty()) {
            sender.clock.decide(sender);
        }
    }

    private static long portOf(Received message) {
        if (message instanceof FlowDatagram datagram) {
            return datagram.port();
        }
        return message instanceof SyslogMessage syslog ? syslog.port() : 0;
    }

    private static long bytesOf(HeldMessage message) {
        return MESSAGE_OVERHEAD_BYTES + message.bytes().remaining();
    }
}
