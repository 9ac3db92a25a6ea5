package dev.tracevault.capture.application;

import dev.tracevault.capture.dns.DnsAnalyzer;
import dev.tracevault.capture.dns.DnsReader;
import dev.tracevault.capture.http.HttpAnalyzer;
import dev.tracevault.capture.http.HttpReader;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.TcpFlag;
import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.MessageReader;
import dev.tracevault.capture.stream.PayloadView;
import dev.tracevault.capture.stream.StreamAssembler;
import dev.tracevault.capture.tcp.TcpSender;
import dev.tracevault.capture.tls.TlsAnalyzer;
import dev.tracevault.capture.tls.TlsReader;
import dev.tracevault.model.IpProtocol;
import org.jspecify.annotations.Nullable;

/** The application protocols of one connection. Each is set up only when its first message may have come. */
public final class ApplicationLayer {
    private final ConnectionContext connection;
    private final PayloadView segment;
    private final boolean onDnsPort;
    private @Nullable StreamDirection first;
    private @Nullable StreamDirection second;
    private @Nullable HttpAnalyzer http;
    private @Nullable DnsAnalyzer dns;
    private @Nullable TlsAnalyzer tls;

    /** {@code segment} is a view that connections on one thread may share. */
    public ApplicationLayer(ConnectionContext connection, PayloadView segment, Packet firstPacket) {
        this.connection = connection;
        this.segment = segment;
        this.onDnsPort = usesDnsPort(firstPacket);
    }

    /** Whether the packet has a payload that could be HTTP, DNS or TLS. */
    public static boolean isOfInterest(Packet packet) {
        if (packet.payloadLength == 0) {
            return false;
        }
        return packet.protocol == IpProtocol.TCP
                ? !packet.hasFlag(TcpFlag.RST)
                : packet.protocol == IpProtocol.UDP && usesDnsPort(packet) && !packet.isMulticast();
    }

    /** Whether a TCP payload will probably be read, so that it is cheaper to send along than to fetch. */
    public static boolean seemsToStartMessage(Packet packet) {
        if (packet.payloadCaptured == 0) {
            return false;
        }
        PayloadView start = PayloadView.of(packet);
        return TlsReader.mayStart(start) || HttpReader.mayStart(start) || usesDnsPort(packet);
    }

    public void addDatagram(Packet packet, boolean fromFirst) {
        dns().add(
                        packet.bytes,
                        packet.payloadStart,
                        packet.payloadCaptured,
                        packet.payloadLength,
                        fromFirst,
                        packet.timeMicros);
    }

    public void addSegment(Packet packet, boolean fromFirst, TcpSender sender) {
        StreamDirection opposite = fromFirst ? second : first;
        if (opposite != null && packet.hasFlag(TcpFlag.ACK)) {
            // What this segment answers must be read before it.
            opposite.assembler().acknowledged(packet.acknowledgement);
        }
        int sequence = packet.sequence + (packet.hasFlag(TcpFlag.SYN) ? 1 : 0);
        StreamDirection direction = fromFirst ? first : second;
        if (direction == null) {
            // A server may send several SYN-ACKs, and the data need not follow the last.
            int offset = sequence - sender.initialSequence() - 1;
            boolean fromStart = sender.sent(TcpFlag.SYN) && offset >= 0 && offset < StreamAssembler.MAX_HELD_BYTES;
            direction = new StreamDirection(
                    this, fromFirst, fromStart, segment, fromStart ? sender.initialSequence() + 1 : sequence);
            if (fromFirst) {
                first = direction;
            } else {
                second = direction;
            }
        }
        direction.assembler().add(packet, sequence);
        if (opposite != null) {
            opposite.expectMessageIf(direction);
        }
    }

    /** Whether both sides have begun to encrypt after a TLS handshake, so that nothing more can be read. */
    public boolean isEncrypted() {
        return tls != null
                && first != null
                && first.sentEncryptedData()
                && second != null
                && second.sentEncryptedData();
    }

    /** Gives up waiting for anything, writes what there is, and frees the memory. More packets may still follow. */
    public void flush(boolean firstIsClient) {
        flush(firstIsClient ? first : second);
        flush(firstIsClient ? second : first);
        if (http != null) {
            http.flush();
        }
        if (dns != null) {
            dns.flush();
        }
        if (tls != null) {
            tls.flush();
        }
    }

    public int heldBytes() {
        return (first == null ? 0 : first.heldBytes())
                + (second == null ? 0 : second.heldBytes())
                + (http == null ? 0 : http.heldBytes())
                + (dns == null ? 0 : dns.heldBytes())
                + (tls == null ? 0 : tls.heldBytes());
    }

    /** A reader for the protocol that the segment seems to start a message of. Only DNS is told by its port. */
    @Nullable
    MessageReader readerFor(PayloadView start, boolean fromFirst, boolean followsGap) {
        if (TlsReader.mayStart(start)) {
            tls = tls == null ? new TlsAnalyzer(connection) : tls;
            return new TlsReader(tls, connection, fromFirst);
        }
        if (HttpReader.mayStart(start)) {
            http = http == null ? new HttpAnalyzer(connection) : http;
            return new HttpReader(http, connection, fromFirst, followsGap);
        }
        return onDnsPort ? new DnsReader(dns(), connection, fromFirst) : null;
    }

    void noteHole() {
        connection.note("holes in TCP streams, which may hide HTTP, DNS or TLS messages");
    }

    private DnsAnalyzer dns() {
        dns = dns == null ? new DnsAnalyzer(connection) : dns;
        return dns;
    }

    private static void flush(@Nullable StreamDirection direction) {
        if (direction != null) {
            direction.flush();
        }
    }

    private static boolean usesDnsPort(Packet packet) {
        return packet.srcPort == DnsAnalyzer.PORT || packet.dstPort == DnsAnalyzer.PORT;
    }
}
