package dev.tracevault.capture.packet;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Source;
import org.jspecify.annotations.Nullable;

/**
 * Finds the packets that two merged captures share: those with the same microsecond, addresses, ports and length. It
 * sees packets in merge order, so the two come close together. Identical packets within one capture all count: a packet
 * is shared only until its capture has had it as often as the others.
 */
public final class SharedPacketFilter {
    private static final int CAPACITY = 1024;

    /** A search ends after this many earlier packets. One is not enough, as a capture may be slightly out of order. */
    private static final int MAX_EARLIER = 16;

    // A ring of the latest packets.
    private final long[] micros = new long[CAPACITY];
    private final long[] keys = new long[CAPACITY];
    private final long[] identities = new long[CAPACITY];
    private final long[] sourceIds = new long[CAPACITY];
    private final int[] capturedBytes = new int[CAPACITY];
    private final int[] sequences = new int[CAPACITY];
    private final boolean[] wasShared = new boolean[CAPACITY];
    private long added;

    private long latestMicros = Long.MIN_VALUE;
    /** The latest time before the current source took over. No other source has a later packet. */
    private long othersLatestMicros = Long.MIN_VALUE;

    // Shared packets that have yet to be counted in their source.
    private @Nullable Source uncountedSource;
    private long uncountedHolderId;
    private long uncounted;

    /** Whether another capture has supplied this packet already. If so, it counts as known in its source. */
    public boolean isShared(Packet packet) {
        if (added > 0 && sourceIds[slot(added - 1)] != packet.source.id()) {
            othersLatestMicros = latestMicros;
        }
        latestMicros = Math.max(latestMicros, packet.timeMicros);
        long key = keyOf(packet);
        int holder = packet.timeMicros <= othersLatestMicros ? findHolder(packet, key) : -1;
        if (holder >= 0) {
            count(packet.source, sourceIds[holder]);
        }
        int slot = slot(added++);
        micros[slot] = packet.timeMicros;
        keys[slot] = key;
        identities[slot] = packet.identity;
        sourceIds[slot] = packet.source.id();
        capturedBytes[slot] = packet.capturedBytes;
        sequences[slot] = sequenceOf(packet);
        wasShared[slot] = holder >= 0;
        return holder >= 0;
    }

    /** Brings the sources' counts of known packets up to date. */
    public void finish() {
        if (uncountedSource != null) {
            uncountedSource.countKnown(uncountedHolderId, uncounted);
        }
        uncountedSource = null;
        uncounted = 0;
    }

    /** Returns the slot of the same packet from another capture, or -1. */
    private int findHolder(Packet packet, long key) {
        int holder = -1;
        int counted = 0;
        int own = 0;
        int earlier = 0;
        for (long serial = added - 1; serial >= Math.max(0, added - CAPACITY) && earlier < MAX_EARLIER; serial--) {
            int slot = slot(serial);
            if (micros[slot] < packet.timeMicros) {
                earlier++;
            } else if (micros[slot] == packet.timeMicros && keys[slot] == key && mayBeSame(slot, packet)) {
                counted += wasShared[slot] ? 0 : 1;
                if (sourceIds[slot] == packet.source.id()) {
                    own++;
                } else if (!wasShared[slot]) {
                    holder = slot;
                }
            }
        }
        return counted > own ? holder : -1;
    }

    /** Compares what both captures have of the packet. An identity depends on the snap length. */
    private boolean mayBeSame(int slot, Packet packet) {
        int sequence = sequenceOf(packet);
        return (sequence == 0 || sequences[slot] == 0 || sequence == sequences[slot])
                && (capturedBytes[slot] != packet.capturedBytes
                        || identities[slot] == packet.identity
                        || identities[slot] == PacketIdentity.NONE
                        || packet.identity == PacketIdentity.NONE);
    }

    private void count(Source source, long holderId) {
        if (source != uncountedSource || holderId != uncountedHolderId) {
            finish();
            uncountedSource = source;
            uncountedHolderId = holderId;
        }
        uncounted++;
    }

    private static long keyOf(Packet packet) {
        return switch (packet.kind) {
            case IP ->
                Hashes.mix(packet.srcHigh * 31 + packet.srcLow + ((long) packet.srcPort << 40) + packet.protocol)
                        + Hashes.mix(packet.dstHigh * 31 + packet.dstLow + ((long) packet.dstPort << 40)) * 31
                        + packet.ipBytes;
            case FRAGMENT -> Hashes.mix(packet.srcLow + ((long) packet.fragmentOffset << 40)) + packet.fragmentId;
            default -> packet.wireBytes;
        };
    }

    private static int sequenceOf(Packet packet) {
        return packet.kind == Packet.Kind.IP && packet.hasTransport && packet.protocol == IpProtocol.TCP
                ? packet.sequence
                : 0;
    }

    private static int slot(long serial) {
        return (int) serial & (CAPACITY - 1);
    }
}
