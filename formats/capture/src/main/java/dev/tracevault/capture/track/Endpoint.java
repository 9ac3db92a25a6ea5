package dev.tracevault.capture.track;

import dev.tracevault.capture.packet.Packet;

/** One side of a conversation, and what it has sent. */
final class Endpoint {
    final MinuteFlows flows = new MinuteFlows();
    long high;
    long low;
    int port;

    // What this side has sent in the current connection.
    long packets;
    long bytes;

    void assign(long addressHigh, long addressLow, int newPort) {
        high = addressHigh;
        low = addressLow;
        port = newPort;
    }

    boolean sent(Packet packet) {
        return low == packet.srcLow && port == packet.srcPort && high == packet.srcHigh;
    }

    boolean received(Packet packet) {
        return low == packet.dstLow && port == packet.dstPort && high == packet.dstHigh;
    }
}
