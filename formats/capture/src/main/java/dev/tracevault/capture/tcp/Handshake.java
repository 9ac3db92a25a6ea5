package dev.tracevault.capture.tcp;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.TcpFlag;

/** Times a three-way handshake from its latest SYN. A time that was not captured, or is negative, is unknown. */
public final class Handshake {
    private boolean synFromFirst;
    private long synMicros = Packet.NONE;
    private long synAckMicros = Packet.NONE;
    private long ackMicros = Packet.NONE;

    void reset() {
        synMicros = Packet.NONE;
        synAckMicros = Packet.NONE;
        ackMicros = Packet.NONE;
    }

    void add(Packet packet, boolean fromFirst) {
        if (ackMicros != Packet.NONE) {
            return;
        }
        int flags = packet.tcpFlags & (TcpFlag.SYN | TcpFlag.ACK | TcpFlag.RST);
        if (flags == TcpFlag.SYN) {
            synFromFirst = fromFirst;
            synMicros = packet.timeMicros;
            synAckMicros = Packet.NONE;
        } else if (flags == (TcpFlag.SYN | TcpFlag.ACK) && synAckMicros == Packet.NONE) {
            synFromFirst = !fromFirst;
            synAckMicros = packet.timeMicros;
        } else if (flags == TcpFlag.ACK && fromFirst == synFromFirst) {
            ackMicros = packet.timeMicros;
        }
    }

    public long rttMicros() {
        return between(synMicros, ackMicros);
    }

    public long serverLegMicros() {
        return between(synMicros, synAckMicros);
    }

    public long clientLegMicros() {
        return between(synAckMicros, ackMicros);
    }

    private static long between(long start, long end) {
        return start == Packet.NONE || end < start ? Packet.NONE : end - start;
    }
}
