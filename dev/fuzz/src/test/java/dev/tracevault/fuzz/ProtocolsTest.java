package dev.tracevault.fuzz;

import static dev.tracevault.fuzz.RowDigest.check;
import static dev.tracevault.testing.Frames.ACK;
import static dev.tracevault.testing.Frames.FIN;
import static dev.tracevault.testing.Frames.RST;
import static dev.tracevault.testing.Frames.SYN;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.u16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.packet.LinkTypes;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.capture.track.ConversationRows;
import dev.tracevault.capture.track.Shard;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Tls;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Application bytes, sent between two hosts as TCP segments or UDP datagrams. Packets are set apart by a marker rather
 * than by lengths, so that a payload can grow or shrink without spoiling the rest.
 *
 * <pre>
 * input:  port (53 if odd) | packets
 * packet: f5 | options | sequence jump (signed) | payload
 * </pre>
 */
class ProtocolsTest extends FuzzTarget {
    private static final byte MARKER = (byte) 0xF5;
    private static final int CLIENT = 0;
    private static final int SERVER = 1;
    private static final int AS_UDP = 2;
    private static final int HALF_CAPTURED = 4;
    private static final int FAR_JUMP = 8;
    private static final int THEN_PAUSE = 16;
    /** The top three bits of the options choose from these. */
    private static final int[] FLAGS = {ACK, SYN, SYN | ACK, FIN | ACK, RST, 0, ACK, ACK};

    private static final byte[] IP_HEADER = Frames.ip("192.0.2.1", "192.0.2.2", 6, new byte[0]);

    @Override
    void parse(byte[] input) {
        check(
                track(input, false).checksum() == track(input, true).checksum(),
                "payloads that are fetched late give the same rows");
    }

    @Test
    void theSeedsReachEveryReader() {
        List<RowDigest> digests =
                seeds().stream().map(seed -> track(seed, false)).toList();
        assertThat(List.of(Http.TABLE, Dns.TABLE, Tls.TABLE))
                .allSatisfy(table -> assertThat(digests).anyMatch(digest -> digest.rows(table) >= 2));
    }

    private static RowDigest track(byte[] input, boolean asSummaries) {
        RowDigest rows = new RowDigest();
        Shard shard = new Shard(new ConversationRows(rows), Protocols.BUILT_IN, 2);
        PacketDecoder decoder = new PacketDecoder();
        Source source = new Source(0, 0);
        int[] next = {1000, -50};
        int count = 0;
        for (int at = 1, end; at + 3 <= input.length; at = end) {
            end = at + 3;
            while (end < input.length && input[end] != MARKER) {
                end++;
            }
            int options = input[at + 1] & 0xFF;
            next[options & SERVER] += input[at + 2] << ((options & FAR_JUMP) == 0 ? 0 : 24);
            Packet packet = build(options, input[0] % 2 == 0 ? 80 : 53, next, Arrays.copyOfRange(input, at + 3, end));
            packet.source = source;
            packet.offset = count++;
            packet.bytesOffset = packet.offset;
            packet.timeMicros = Recording.START_MICROS + 1000L * count;
            decoder.decode(packet);
            shard.track(asSummaries ? summarised(packet) : packet);
            if ((options & THEN_PAUSE) != 0) {
                shard.pause(packet.timeMicros, new ConversationRows(new RowDigest()));
            }
        }
        shard.finish();
        check(
                rows.sum(Connections.TABLE, Connections.CLIENT_PACKETS)
                                + rows.sum(Connections.TABLE, Connections.SERVER_PACKETS)
                        == count,
                "each packet is in a connection");
        return rows;
    }

    private static Packet build(int options, int serverPort, int[] next, byte[] payload) {
        int side = options & SERVER;
        int[] ports = {40_000, serverPort};
        int flags = FLAGS[options >> 5];
        boolean udp = (options & AS_UDP) != 0;
        int headerBytes = udp ? 28 : 40;
        ByteBuffer frame = ByteBuffer.allocate(headerBytes + payload.length).put(IP_HEADER);
        frame.putShort(2, (short) frame.capacity()).put(9, (byte) (udp ? 17 : 6));
        frame.put(15, (byte) (1 + side)).put(19, (byte) (2 - side));
        frame.putShort((short) ports[side]).putShort((short) ports[1 - side]);
        if (!udp) {
            frame.putInt(next[side]).putInt(next[1 - side]).putShort((short) (0x5000 | flags));
            next[side] += payload.length + Integer.bitCount(flags & (SYN | FIN));
        }
        Packet packet = new Packet();
        packet.linkType = LinkTypes.RAW_IP;
        packet.wireBytes = frame.capacity();
        packet.capturedBytes = frame.capacity() - ((options & HALF_CAPTURED) == 0 ? 0 : payload.length / 2);
        packet.bytes = Arrays.copyOf(frame.put(headerBytes, payload).array(), packet.capturedBytes);
        packet.timeNanos = Packet.NONE;
        return packet;
    }

    /** The packet as a Spark reducer receives it, at worst: with only the head of a TCP payload. */
    private static Packet summarised(Packet packet) {
        Summaries summaries = new Summaries();
        summaries.add(
                0, packet, packet.protocol == 6 ? Summaries.Payload.HEAD : Protocols.BUILT_IN.payloadToShuffle(packet));
        Packet copy = new Packet();
        Summaries.read(ByteBuffer.wrap(summaries.take()), copy, List.of(packet.source), (source, offset, length) -> {
            int start = (int) (offset - packet.offset);
            return Arrays.copyOfRange(packet.bytes, start, start + length);
        });
        return copy;
    }

    @Override
    List<byte[]> seeds() {
        byte[] question = join("01 61 07 6578616d706c65 00 0001 0001");
        byte[] query = join("0001 0100 0001 0000 0000 0000", question);
        byte[] response = join(
                "0001 8180 0001 0003 0000 0000",
                question,
                "c00c 0005 0001 0000003c 0006 03 63646e c00c",
                "c00c 0001 0001 0000003c 0004 c6336407",
                "c00c 001c 0001 0000003c 0010",
                Frames.address("2001:db8::7"));
        byte[] clientHello = hello(
                1,
                "0006 1a1a 1301 c02b 0100",
                "0000 0006 0004 00 0001 61  0010 0005 0003 02 6832  002b 0003 02 0304  000d 0004 0002 0403");
        byte[] serverHello = hello(2, "1301 00", "002b 0002 0304");
        byte[] oldStyleHello = join("801f 01 0301 0006 0000 0010 00002f 010080", new byte[16]);

        List<byte[]> seeds = new ArrayList<>();
        seeds.add(join("01", packet(CLIENT | AS_UDP, 0, query), packet(SERVER | AS_UDP, 0, response)));
        seeds.addAll(exchanges("01", join(framed(query), framed(query)), framed(response)));
        seeds.addAll(exchanges("00", join(clientHello, "14 0303 0001 01", clientHello), serverHello));
        seeds.addAll(exchanges("00", oldStyleHello, join(serverHello, "17 0303 0001 00")));
        seeds.addAll(exchanges(
                "00",
                text("POST http://u:p@a/ HTTP/1.1\r\nHost: a:1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nhi"
                        + "HEAD / HTTP/1.1\r\nReferer: b\r\nUser-Agent: c\r\n\r\nGET / HTTP/1.0\r\n\r\n"),
                text("HTTP/1.1 100 \r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nok\r\n0\r\n\r\n"
                        + "HTTP/1.1 304\r\n\r\nHTTP/1.0 200\r\nContent-Type: a/b\r\n\r\nrest")));
        seeds.addAll(exchanges(
                "00",
                join(text("CONNECT a:443 HTTP/1.1\r\n\r\n"), clientHello),
                join(text("HTTP/1.1 200 OK\r\n\r\n"), serverHello)));
        return seeds;
    }

    /** Two inputs for one exchange: in order after a handshake, and mid-stream with the request's pieces swapped. */
    private static List<byte[]> exchanges(String port, byte[] request, byte[] response) {
        byte[] handshake = join(packet(CLIENT | 1 << 5, 0, join()), packet(SERVER | 2 << 5, 0, join()));
        return List.of(
                join(port, handshake, packet(CLIENT, 0, request), packet(SERVER, 0, response)),
                join(
                        port,
                        packet(CLIENT, 0, Arrays.copyOf(request, 4)),
                        packet(CLIENT, 4, Arrays.copyOfRange(request, 8, 20)),
                        packet(CLIENT, -16, Arrays.copyOfRange(request, 4, 8)),
                        packet(CLIENT, 12, Arrays.copyOfRange(request, 20, request.length)),
                        packet(SERVER, 0, Arrays.copyOf(response, 18)),
                        packet(SERVER | 3 << 5, 0, Arrays.copyOfRange(response, 18, response.length))));
    }

    private static byte[] packet(int options, int jump, byte[] payload) {
        return join(new byte[] {MARKER, (byte) options, (byte) jump}, payload);
    }

    private static byte[] hello(int type, String ciphers, String extensions) {
        byte[] body = join("0303", new byte[32], "00", ciphers, framed(join(extensions)));
        return join("16 0301", framed(join(u16(type << 8), framed(body))));
    }

    private static byte[] framed(byte[] bytes) {
        return join(u16(bytes.length), bytes);
    }

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }
}
