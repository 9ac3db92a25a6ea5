package dev.tracevault.cluster;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.model.AddressText;
import dev.tracevault.model.IpProtocol;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.jspecify.annotations.Nullable;

/**
 * A captured packet. Addresses, ports and protocol are those of its innermost IP header, and are decoded from the frame
 * when first asked for. Readers reuse the object, so copy what you keep.
 */
public final class PacketWritable implements Writable {
    /** Stands for a time or number that the packet does not have. */
    public static final int NONE = Packet.NONE;

    private final BytesWritable frame = new BytesWritable();
    private final Packet packet = new Packet();
    private final PacketDecoder decoder = new PacketDecoder();
    private boolean decoded;

    /** Sets the packet, and copies the buffer's remaining bytes as its frame. */
    public PacketWritable set(long timeNanos, int linkType, long wireBytes, ByteBuffer frameBytes) {
        packet.timeNanos = timeNanos;
        packet.linkType = linkType;
        packet.wireBytes = wireBytes;
        frame.setSize(frameBytes.remaining());
        frameBytes.get(frameBytes.position(), frame.getBytes(), 0, frame.getLength());
        decoded = false;
        return this;
    }

    /** Nanoseconds since 1970, in UTC. */
    public long timeNanos() {
        return packet.timeNanos;
    }

    /** The link type, as pcap numbers it: 1 is Ethernet. */
    public int linkType() {
        return packet.linkType;
    }

    public long wireBytes() {
        return packet.wireBytes;
    }

    public int capturedBytes() {
        return frame.getLength();
    }

    /** A read-only view of the frame, valid until the packet changes. */
    public ByteBuffer frame() {
        return heapFrame().asReadOnlyBuffer();
    }

    /** The source address in canonical text (RFC 5952), or null if the packet is not IP. */
    public @Nullable String srcIp() {
        return isIp() ? AddressText.format(packet.ipv6, packet.srcHigh, packet.srcLow) : null;
    }

    public @Nullable String dstIp() {
        return isIp() ? AddressText.format(packet.ipv6, packet.dstHigh, packet.dstLow) : null;
    }

    /** The IP protocol number. */
    public int protocol() {
        return isIp() ? packet.protocol : NONE;
    }

    /** Of an IP datagram's fragments, only the first has ports. */
    public int srcPort() {
        return IpProtocol.hasPorts(protocol()) ? packet.srcPort : NONE;
    }

    public int dstPort() {
        return IpProtocol.hasPorts(protocol()) ? packet.dstPort : NONE;
    }

    public int tcpFlags() {
        return protocol() == IpProtocol.TCP && packet.hasTransport ? packet.tcpFlags : NONE;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeLong(packet.timeNanos);
        WritableUtils.writeVInt(out, packet.linkType);
        WritableUtils.writeVLong(out, packet.wireBytes);
        frame.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        packet.timeNanos = in.readLong();
        packet.linkType = WritableUtils.readVInt(in);
        packet.wireBytes = WritableUtils.readVLong(in);
        frame.readFields(in);
        decoded = false;
    }

    /** Tab-separated: time, source address and port, destination address and port, protocol and length on the wire. */
    @Override
    public String toString() {
        return TabSeparated.join(timeNanos(), srcIp(), srcPort(), dstIp(), dstPort(), protocol(), wireBytes());
    }

    ByteBuffer heapFrame() {
        return ByteBuffer.wrap(frame.getBytes(), 0, frame.getLength());
    }

    private boolean isIp() {
        if (!decoded) {
            packet.bytes = frame.getBytes();
            packet.capturedBytes = frame.getLength();
            decoder.decodeAlone(packet);
            decoded = true;
        }
        return packet.kind == Packet.Kind.IP || packet.kind == Packet.Kind.FRAGMENT;
    }
}
