package dev.tracevault.demo;

import java.nio.ByteBuffer;

/** Builds Ethernet frames from one host to another, with valid checksums. */
record FrameBuilder(Host source, Host destination) {
    private static final int ICMP = 1;
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int DONT_FRAGMENT = 0x4000;
    private static final int HOP_LIMIT = 64;
    private static final int WINDOW_BYTES = 65535;

    byte[] tcp(int sourcePort, int destinationPort, int sequence, int acknowledgment, int flags, byte[] payload) {
        MessageBuilder segment = new MessageBuilder()
                .u16(sourcePort)
                .u16(destinationPort)
                .u32(sequence)
                .u32(acknowledgment);
        segment.u8(5 << 4).u8(flags).u16(WINDOW_BYTES).u16(0).u16(0).add(payload);
        return transport(TCP, segment.toArray(), 16);
    }

    byte[] udp(int sourcePort, int destinationPort, byte[] payload) {
        MessageBuilder datagram = new MessageBuilder()
                .u16(sourcePort)
                .u16(destinationPort)
                .u16(8 + payload.length)
                .u16(0);
        return transport(UDP, datagram.add(payload).toArray(), 6);
    }

    /** An ICMP echo request or reply, over IPv4. */
    byte[] echo(int type, int identifier, int sequence) {
        byte[] message = new MessageBuilder()
                .u8(type)
                .u8(0)
                .u16(0)
                .u16(identifier)
                .u16(sequence)
                .add(new byte[56])
                .toArray();
        return frame(ICMP, withChecksum(message, 2, message));
    }

    private byte[] transport(int protocol, byte[] message, int checksumOffset) {
        // The pseudo-headers of IPv4 and IPv6 differ only in order and zeros, which the sum ignores.
        MessageBuilder covered = new MessageBuilder()
                .add(source.bytes())
                .add(destination.bytes())
                .u16(protocol)
                .u16(message.length);
        return frame(
                protocol,
                withChecksum(message, checksumOffset, covered.add(message).toArray()));
    }

    private byte[] frame(int protocol, byte[] payload) {
        MessageBuilder frame = new MessageBuilder().add(macAddress(destination)).add(macAddress(source));
        if (source.isIpv6()) {
            frame.u16(0x86DD).u32(6 << 28).u16(payload.length).u8(protocol).u8(HOP_LIMIT);
            frame.add(source.bytes()).add(destination.bytes());
        } else {
            MessageBuilder fields = new MessageBuilder()
                    .u8(0x45)
                    .u8(0)
                    .u16(20 + payload.length)
                    .u16(0)
                    .u16(DONT_FRAGMENT);
            fields.u8(HOP_LIMIT).u8(protocol).u16(0).add(source.bytes()).add(destination.bytes());
            byte[] header = fields.toArray();
            frame.u16(0x0800).add(withChecksum(header, 10, header));
        }
        return frame.add(payload).toArray();
    }

    /** One of the addresses kept for documentation (RFC 7042). */
    private static byte[] macAddress(Host host) {
        byte[] address = host.bytes();
        return new byte[] {0x00, 0x00, 0x5E, 0x00, 0x53, address[address.length - 1]};
    }

    /** Stores the Internet checksum (RFC 1071) of {@code covered} in the message. */
    private static byte[] withChecksum(byte[] message, int offset, byte[] covered) {
        long sum = 0;
        for (int i = 0; i < covered.length; i++) {
            sum += (covered[i] & 0xFF) << (i % 2 == 0 ? 8 : 0);
        }
        return ByteBuffer.wrap(message)
                .putShort(offset, (short) ~(sum % 0xFFFF))
                .array();
    }
}
