package dev.tracevault.capture.tcp;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.TcpFlag;

/** Both directions of one TCP connection. The two sides are called first and second, as roles may become known late. */
public final class TcpSession {
    private final TcpSender first = new TcpSender();
    private final TcpSender second = new TcpSender();
    private final Handshake handshake = new Handshake();

    public void reset() {
        first.reset();
        second.reset();
        handshake.reset();
    }

    /** Whether this is a SYN with another initial sequence number than the one its sender used or was acknowledged. */
    public boolean isRestartedBy(Packet packet, boolean fromFirst) {
        if (!packet.hasFlag(TcpFlag.SYN) || !side(fromFirst).beganOtherThan(packet.sequence)) {
            return false;
        }
        // With SYN cookies, a server answers a repeated SYN with a new number of its own.
        return !(packet.hasFlag(TcpFlag.ACK) && side(!fromFirst).beganAt(packet.acknowledgement - 1));
    }

    public void add(Packet packet, boolean fromFirst) {
        handshake.add(packet, fromFirst);
        side(fromFirst).send(packet);
        if (packet.hasFlag(TcpFlag.ACK)) {
            side(!fromFirst).acknowledge(packet);
        }
    }

    public boolean sawHandshake() {
        return first.sent(TcpFlag.SYN) || second.sent(TcpFlag.SYN);
    }

    public boolean hasEnded() {
        return isClosed() || isReset();
    }

    public ConnectionState state(boolean firstIsClient) {
        TcpSender client = side(firstIsClient);
        TcpSender server = side(!firstIsClient);
        if (!sawHandshake()) {
            return ConnectionState.JOINED_MID_STREAM;
        }
        // A capture of one direction shows that the server answered only by the client's acknowledgements.
        if (!server.sentAck() && !client.sentAck()) {
            return server.sent(TcpFlag.RST) ? ConnectionState.REFUSED : ConnectionState.UNANSWERED;
        }
        if (isClosed()) {
            return ConnectionState.CLOSED;
        }
        if (isReset()) {
            return ConnectionState.RESET;
        }
        return client.sentAfterSyn() || server.sentAfterSyn()
                ? ConnectionState.ESTABLISHED
                : ConnectionState.UNANSWERED;
    }

    public Handshake handshake() {
        return handshake;
    }

    public int heldBytes() {
        return first.heldBytes() + second.heldBytes();
    }

    /** Frees memory. Some round-trip samples are lost, and a late segment may then be counted as a retransmission. */
    public void releaseMemory() {
        first.releaseMemory();
        second.releaseMemory();
    }

    public TcpSender side(boolean isFirst) {
        return isFirst ? first : second;
    }

    private boolean isClosed() {
        return first.sent(TcpFlag.FIN) && second.sent(TcpFlag.FIN);
    }

    private boolean isReset() {
        return first.sent(TcpFlag.RST) || second.sent(TcpFlag.RST);
    }
}
