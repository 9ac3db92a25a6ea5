package dev.tracevault.capture.track;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tracevault.capture.packet.IcmpPorts;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Digests;
import dev.tracevault.model.IpProtocol;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;

/** Computes Community ID version 1 with seed 0, the flow hash that Zeek, Suricata and Wireshark share. */
final class CommunityId {
    private final MessageDigest sha1 = Digests.sha1();
    private final ByteBuffer tuple = ByteBuffer.allocate(40);
    private final byte[] digest = new byte[20];
    private final byte[] encoded = new byte[28];
    private final byte[] text = Arrays.copyOf("1:".getBytes(US_ASCII), 2 + encoded.length);

    /** Returns the id's text, which is valid until the next call. */
    byte[] of(Conversation conversation) {
        Endpoint sender = conversation.first.packets > 0 ? conversation.first : conversation.second;
        Endpoint receiver = conversation.peerOf(sender);
        boolean oneWay = IpProtocol.isIcmp(conversation.protocol)
                && IcmpPorts.counterpart(conversation.protocol, sender.port) == Packet.NONE;
        Endpoint lower = oneWay || isBefore(sender, receiver) ? sender : receiver;
        Endpoint higher = conversation.peerOf(lower);
        tuple.clear().putShort((short) 0);
        putAddress(lower, conversation.ipv6);
        putAddress(higher, conversation.ipv6);
        tuple.put((byte) conversation.protocol).put((byte) 0);
        if (lower.port != Packet.NONE) {
            tuple.putShort((short) lower.port).putShort((short) higher.port);
        }
        sha1.update(tuple.array(), 0, tuple.position());
        try {
            sha1.digest(digest, 0, digest.length);
        } catch (DigestException e) {
            throw new IllegalStateException("SHA-1 has 20 bytes", e);
        }
        System.arraycopy(encoded, 0, text, 2, Base64.getEncoder().encode(digest, encoded));
        return text;
    }

    private void putAddress(Endpoint endpoint, boolean ipv6) {
        if (ipv6) {
            tuple.putLong(endpoint.high).putLong(endpoint.low);
        } else {
            tuple.putInt((int) endpoint.low);
        }
    }

    private static boolean isBefore(Endpoint one, Endpoint other) {
        if (one.high != other.high) {
            return Long.compareUnsigned(one.high, other.high) < 0;
        }
        return one.low != other.low ? Long.compareUnsigned(one.low, other.low) < 0 : one.port < other.port;
    }
}
