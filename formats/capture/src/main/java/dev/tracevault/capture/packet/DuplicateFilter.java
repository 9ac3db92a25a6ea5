package dev.tracevault.capture.packet;

import dev.tracevault.capture.packet.RecentPackets.Entry;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;

/**
 * Finds the packets that a mirror port or {@code tcpdump -i any} delivered more than once. It sees packets in capture
 * order, and what it decides depends on nothing else.
 *
 * <p>A packet with the {@link PacketIdentity} of a recent one may also have been sent twice: a retransmission, a
 * duplicate ACK, a repeated datagram. Another link header or a lower TTL shows that it is a copy, and so does an IP id.
 * Without any of those, the filter checks whether the packets just before it were copied, since a mirror port copies
 * every packet of a direction equally often. At the start of a direction, other conversations' packets must tell.
 */
public final class DuplicateFilter {
    /** The cause under which a source counts its copies. */
    public static final String NOTE =
            "copies of packets, as from a mirror port, left out (--keep-duplicates keeps them)";

    /**
     * How long after a packet its copy may come. It is longer than a switch queues a packet, and shorter than TCP's
     * usual minimum retransmission timeout.
     */
    private static final long WINDOW_MICROS = 100_000;
    /**
     * The window for a SYN, or for an IP id that is not yet known to change. No sender repeats such a packet so soon.
     */
    private static final long OPENING_WINDOW_MICROS = 10_000;
    /** The window for a packet whose timing is the only sign that it is a copy. */
    private static final long BACK_TO_BACK_MICROS = 500;
    /** Identical packets are a steady stream, not copies, unless the pause before them was this many times longer. */
    private static final int PAUSE_RATIO = 8;

    private static final int MAX_GUESSED_COPIES = 2;
    /** How many earlier packets are checked for copies. One is not enough, as a busy mirror port drops some copies. */
    private static final int NEIGHBOURS = 3;

    private static final int UNKNOWN = -1;
    private static final int NOT_LOOKED_UP = -2;

    private final RecentPackets recent = new RecentPackets(WINDOW_MICROS);
    /** Whether an exact copy has been recognised by more than its timing. */
    private boolean isMirrored;

    private long packetsSinceExactCopy;

    /** Sets the packet's kind to {@link Packet.Kind#COPY} if it is a copy. */
    public void mark(Packet packet) {
        if (packet.identity == PacketIdentity.NONE || packet.kind == Packet.Kind.COPY) {
            return;
        }
        Entry original = recent.find(packet.identity);
        if (original == null || Math.abs(packet.timeMicros - original.micros) > WINDOW_MICROS) {
            remember(packet, Long.MAX_VALUE, NOT_LOOKED_UP);
            return;
        }
        if (packet.linkHash != original.linkHash || ttlOf(packet) < original.ttl) {
            original.seenOnOtherLink = true;
        } else if (ttlOf(packet) == original.ttl && isExactCopy(packet, original)) { // Traceroute raises the TTL.
            original.exactCopies++;
            packetsSinceExactCopy = 0;
            isMirrored |= original.ipId != 0 || isTcp(packet);
        } else {
            remember(packet, Math.abs(packet.timeMicros - original.lastMicros), original.usualCopies);
            return;
        }
        original.lastMicros = packet.timeMicros;
        packet.kind = Packet.Kind.COPY;
    }

    /** Reads what {@link #mark} will need first, to bring it into the processor's cache. The result means nothing. */
    public long prefetch(Packet packet) {
        return recent.bucketOf(packet.identity) + packet.timeMicros + packet.linkHash + packet.srcLow;
    }

    private boolean isExactCopy(Packet packet, Entry original) {
        if (packet.kind == Packet.Kind.FRAGMENT) {
            return true; // A fragment's id is unique, or datagrams could not be joined.
        }
        long gapMicros = Math.abs(packet.timeMicros - original.micros);
        if (original.ipId != 0) {
            Entry previous = recent.before(original, original.direction);
            if (previous == null) {
                return gapMicros <= OPENING_WINDOW_MICROS && original.exactCopies < MAX_GUESSED_COPIES;
            }
            if (previous.ipId != original.ipId) {
                return true;
            }
        }
        return packet.timeNanos != Packet.NONE && isExactCopyWithoutId(packet, original, gapMicros);
    }

    private boolean isExactCopyWithoutId(Packet packet, Entry original, long gapMicros) {
        if (original.usualCopies == NOT_LOOKED_UP) {
            original.usualCopies = usualCopies(original, original.direction);
            if (original.usualCopies == UNKNOWN && packet.kind == Packet.Kind.IP) {
                int reverse = usualCopies(original, reverseDirectionOf(packet));
                original.usualCopies = reverse > 0 ? reverse : UNKNOWN;
            }
        }
        if (original.exactCopies < original.usualCopies) {
            return true;
        }
        if (original.seenOnOtherLink || original.exactCopies >= MAX_GUESSED_COPIES) {
            return false;
        }
        boolean tcp = isTcp(packet);
        if (tcp && packet.hasFlag(TcpFlag.SYN)) {
            return gapMicros <= OPENING_WINDOW_MICROS;
        }
        if (gapMicros > BACK_TO_BACK_MICROS) {
            return false;
        }
        if (tcp && (packet.payloadLength > 0 || packet.hasFlag(TcpFlag.FIN))) {
            // Only a fast retransmission repeats data this soon, and other segments would have come in between.
            return original.usualCopies == UNKNOWN || recent.before(null, original.direction) == original;
        }
        boolean mayBeMirrored = isMirrored || packetsSinceExactCopy <= NEIGHBOURS;
        return mayBeMirrored && original.usualCopies == UNKNOWN && gapMicros * PAUSE_RATIO < original.pauseMicros;
    }

    private static boolean isTcp(Packet packet) {
        return packet.kind == Packet.Kind.IP && packet.hasTransport && packet.protocol == IpProtocol.TCP;
    }

    /** The most exact copies that any of the last few different packets of a direction had. */
    private int usualCopies(Entry original, int direction) {
        int most = UNKNOWN;
        int seen = 0;
        for (Entry entry = recent.before(original, direction); entry != null; entry = recent.before(entry, direction)) {
            if (entry.identity != original.identity) {
                most = Math.max(most, entry.exactCopies);
                if (++seen == NEIGHBOURS) {
                    break;
                }
            }
        }
        return most;
    }

    private void remember(Packet packet, long pauseMicros, int usualCopies) {
        packetsSinceExactCopy++;
        boolean ip = packet.kind != Packet.Kind.NOT_IP;
        Entry entry = recent.add(packet.identity, packet.timeMicros);
        entry.direction = ip ? directionOf(packet) : packet.linkHash;
        entry.linkHash = packet.linkHash;
        entry.ttl = ttlOf(packet);
        entry.ipId = ip ? packet.fragmentId : 0;

        entry.lastMicros = packet.timeMicros;
        entry.pauseMicros = pauseMicros;
        entry.exactCopies = 0;
        entry.usualCopies = usualCopies;
        entry.seenOnOtherLink = false;
    }

    private static int ttlOf(Packet packet) {
        return packet.kind == Packet.Kind.NOT_IP ? 0 : packet.ttl;
    }

    private static int directionOf(Packet packet) {
        return direction(sender(packet), receiver(packet), packet.protocol);
    }

    private static int reverseDirectionOf(Packet packet) {
        return direction(receiver(packet), sender(packet), packet.protocol);
    }

    private static long sender(Packet packet) {
        return 31 * packet.srcHigh + packet.srcLow + ((long) packet.srcPort << 40);
    }

    private static long receiver(Packet packet) {
        return 31 * packet.dstHigh + packet.dstLow + ((long) packet.dstPort << 40);
    }

    private static int direction(long from, long to, int protocol) {
        return (int) Hashes.mix(Hashes.mix(from + protocol) + to);
    }
}
