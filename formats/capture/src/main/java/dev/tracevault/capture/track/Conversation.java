package dev.tracevault.capture.track;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.packet.Packet;
import org.jspecify.annotations.Nullable;

/** A protocol and an unordered pair of endpoints, on which one connection follows another. Reused after eviction. */
final class Conversation {
    final Endpoint first = new Endpoint();
    final Endpoint second = new Endpoint();
    final Connection connection;
    boolean ipv6;
    int protocol;
    /** What the shard last counted of its connection's memory. */
    int heldBytes;
    /** What the shard last counted of its rows' per-second profiles. */
    int profileBytes;

    /** The clock second in which its profiles were last measured. */
    long recountedSecond;

    // Links that belong to ConversationTable and RecencyList, kept here so that neither allocates.
    int hash;

    @Nullable
    Conversation nextInBucket;

    @Nullable
    RecencyList list;

    @Nullable
    Conversation older;

    @Nullable
    Conversation newer;

    Conversation(ConversationRows rows, Protocols protocols) {
        connection = new Connection(this, rows, protocols);
    }

    void assign(Packet packet) {
        ipv6 = packet.ipv6;
        protocol = packet.protocol;
        first.assign(packet.srcHigh, packet.srcLow, packet.srcPort);
        second.assign(packet.dstHigh, packet.dstLow, packet.dstPort);
        // Its flows need a server even if no packet has a whole transport header, and so no connection opens.
        connection.guessRoles(packet, first);
    }

    boolean includes(Packet packet) {
        return protocol == packet.protocol
                && ipv6 == packet.ipv6
                && ((first.sent(packet) && second.received(packet)) || (second.sent(packet) && first.received(packet)));
    }

    Endpoint senderOf(Packet packet) {
        return first.sent(packet) ? first : second;
    }

    Endpoint peerOf(Endpoint endpoint) {
        return endpoint == first ? second : first;
    }

    boolean hasEndedBy(long nowMicros) {
        return !connection.isOpen() || connection.isIdleAt(nowMicros);
    }
}
