package dev.tracevault.capture.packet;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fragments of one IP datagram that have arrived so far. Where they overlap, the earlier one wins. */
final class FragmentedDatagram {
    private static final int MAX_BYTES = 65_535;
    private static final int UNIT_BYTES = 8;
    private static final int OVERHEAD_BYTES_PER_RECORD = 512;

    private record Fragment(int offset, ByteBuffer captured) {}

    private final long startMicros;
    private final @Nullable Packet earlierCopy;
    private final List<Packet> records = new ArrayList<>();
    private final List<Fragment> fragments = new ArrayList<>();
    private final BitSet unitsArrived = new BitSet();
    private @Nullable Packet header;
    private int length = Packet.NONE;
    private long heldBytes;

    /**
     * {@code earlierCopy} is a packet of a datagram with the same addresses and id that was joined just before, if any.
     */
    FragmentedDatagram(long startMicros, @Nullable Packet earlierCopy) {
        this.earlierCopy = earlierCopy;
        this.startMicros = startMicros;
    }

    /** Adds a fragment with the packet records that brought it, and returns how much more memory is held. */
    long add(Packet fragment, List<Packet> itsRecords) {
        long before = records.isEmpty() ? 0 : heldBytes();
        records.addAll(itsRecords);
        if (header == null || fragment.fragmentOffset == 0) {
            header = fragment.detach();
        }
        int start = fragment.fragmentOffset;
        int end = Math.min(start + fragment.payloadLength, MAX_BYTES);
        int captured = Math.min(fragment.payloadCaptured, end - start);
        fragments.add(new Fragment(
                start, ByteBuffer.allocate(captured).put(0, fragment.bytes, fragment.payloadStart, captured)));
        unitsArrived.set(start / UNIT_BYTES, (end + UNIT_BYTES - 1) / UNIT_BYTES);
        if (!fragment.moreFragments && length == Packet.NONE) {
            length = end;
        }
        heldBytes += captured + (long) OVERHEAD_BYTES_PER_RECORD * itsRecords.size();
        return heldBytes() - before;
    }

    boolean isComplete() {
        return length != Packet.NONE && unitsArrived.nextClearBit(0) * UNIT_BYTES >= length;
    }

    /** Whether these fragments only repeat later fragments of {@link #earlierCopy}. */
    boolean isCopy() {
        return earlierCopy != null && !unitsArrived.get(0);
    }

    /** Decodes as much as has arrived without a gap into the first record, and returns that record. */
    Packet decode(PacketDecoder decoder) {
        Packet carrier = records.get(0);
        int ownIpBytes = carrier.ipBytes;
        carrier.joinFlowOf(requireNonNull(isCopy() ? earlierCopy : header));
        byte[] payload = capturedPrefix();
        if (payload.length > 0) {
            decoder.decodeJoined(carrier, payload, length == Packet.NONE ? MAX_BYTES : length);
        }
        carrier.ipBytes = ownIpBytes;
        return carrier;
    }

    List<Packet> records() {
        return records;
    }

    long startMicros() {
        return startMicros;
    }

    long heldBytes() {
        return heldBytes + unitsArrived.size() / Byte.SIZE;
    }

    private byte[] capturedPrefix() {
        int end = 0;
        for (Fragment piece : fragments.stream()
                .sorted(Comparator.comparingInt(Fragment::offset))
                .toList()) {
            if (piece.offset() <= end) {
                end = Math.max(end, piece.offset() + piece.captured().limit());
            }
        }
        byte[] payload = new byte[length == Packet.NONE ? end : Math.min(end, length)];
        for (int index = fragments.size() - 1; index >= 0; index--) {
            Fragment piece = fragments.get(index);
            int count = Math.min(piece.captured().limit(), payload.length - piece.offset());
            if (count > 0) {
                piece.captured().get(0, payload, piece.offset(), count);
            }
        }
        return payload;
    }
}
