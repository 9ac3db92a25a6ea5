package dev.tracevault.fuzz;

import static dev.tracevault.fuzz.RowDigest.check;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.ethernet;
import static dev.tracevault.testing.Frames.fragment;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tracevault.capture.CaptureReader;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.extract.Selection;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Whole pcap and pcapng files: to rows, whole and in splits, and through the index and the writers back to a file. */
class CapturesTest extends FuzzTarget {
    private static final byte[] UDP = udp(1000, 2000, new byte[24]);
    private static final byte[] INNER = ip("192.0.2.1", "192.0.2.2", 17, UDP);

    private record Reading(Source source, RowDigest rows) {}

    @Override
    void parse(byte[] input) throws IOException {
        if (CaptureFormat.of(input).isEmpty()) {
            return;
        }
        Reading whole = read(input, input.length + 1);
        long copies = whole.source().notes().getOrDefault(DuplicateFilter.NOTE, 0L);
        check(
                whole.rows().rows(Packets.TABLE) + copies == whole.source().records(),
                "each packet has a row, or is a copy");

        Reading split = read(input, 16 + input.length / (2 + Math.floorMod(Arrays.hashCode(input), 7)));
        check(split.rows().checksum() == whole.rows().checksum(), "splits do not change the rows");
        check(split.source().account().equals(whole.source().account()), "splits do not change the counts");
        check(Objects.equals(split.source().damage(), whole.source().damage()), "splits find the same damage");

        extract(input, whole);
    }

    private static Reading read(byte[] file, int splitBytes) {
        Reading reading = new Reading(new Source(0, 0), new RowDigest());
        TrafficAnalyzer analyzer =
                new TrafficAnalyzer(Runnable::run, 1, reading::rows, Protocols.BUILT_IN, true, false, 2);
        CaptureReader reader = new CaptureReader(Runnable::run, 1, splitBytes, analyzer);
        reader.read(reading.source(), CaptureFormat.of(file).orElseThrow(), new ArrayContent(file));
        reader.finish();
        analyzer.finish();
        return reading;
    }

    private static void extract(byte[] file, Reading whole) throws IOException {
        ArrayContent content = new ArrayContent(file);
        CaptureIndex index = CaptureIndex.build(CaptureFormat.of(file).orElseThrow(), content, 1);
        check(CaptureIndex.parse(index.toText()).equals(index), "an index reads back");
        List<Selection.Run> runs = index.runs(range -> true).stream()
                .map(range -> new Selection.Run(0, 0, range, offset -> content))
                .toList();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        long count = new Selection(runs, true, packet -> true).writeTo(out, file.length % 2 == 1);
        check(count == whole.rows().sum(Flows.TABLE, Flows.PACKETS), "each IP packet is in a flow");

        Reading copy = read(out.toByteArray(), out.size() + 1);
        check(copy.source().damage() == null && copy.source().records() == count, "an extract reads back");
        if (count == whole.source().records() && whole.source().notes().isEmpty()) {
            check(
                    copy.rows().sum(Packets.TABLE, Packets.TS_NS)
                            == whole.rows().sum(Packets.TABLE, Packets.TS_NS),
                    "an extract keeps the times");
        }
    }

    @Override
    List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (Recording recording : List.of(connection(), fragments(), tunnels())) {
            seeds.add(recording.pcap());
            seeds.add(recording.pcapng(BIG_ENDIAN, 9));
            seeds.add(join(
                    recording.pcap(BIG_ENDIAN, true), recording.snapLength(60).pcap()));
        }
        seeds.add(link(1, join(new byte[12], "88a8 0001 8926 00000000 8847 00001040 00002140", INNER)));
        seeds.add(link(1, join(new byte[12], "8864 1100 0001 0036 0021", INNER)));
        seeds.add(link(0, join("02000000", INNER)));
        seeds.add(link(9, join("ff03 21", INNER)));
        seeds.add(link(113, join(new byte[14], "0800", INNER)));
        seeds.add(link(276, join("0800", new byte[18], INNER)));
        seeds.add(join(
                new Recording().ip(0, INNER).pcapng(LITTLE_ENDIAN, 6),
                "0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c",
                "00000001 00000028 00650000 00000000 0009 0001 8a000000 000e 0008 0000000000000064 00000028",
                join("00000002 00000054 00000000 00000000 00000600 00000034 00000034", INNER, "00000054"),
                "00000bad 00000010 00000000 00000010",
                join("00000003 00000044 00000034", INNER, "00000044")));
        return seeds;
    }

    private static byte[] link(int type, byte[] frame) {
        return new Recording().linkType(type).frame(0, frame).pcap();
    }

    private static Recording connection() {
        Recording recording = new Recording();
        TcpScript tcp = TcpScript.toPort(recording, 80).handshake();
        tcp.client.send("GET / HTTP/1.1\r\n\r\n");
        tcp.server.send("HTTP/1.1 204 \r\n\r\n");
        tcp.close();
        return recording;
    }

    private static Recording fragments() {
        byte[] nested = fragment("192.0.2.1", "192.0.2.2", 17, 1, UDP, 0, 16);
        return new Recording()
                .ip(0, fragment("203.0.113.1", "203.0.113.2", 4, 9, nested, 0, 24))
                .ip(1, fragment("203.0.113.1", "203.0.113.2", 4, 9, nested, 24, nested.length))
                .ip(2, fragment("192.0.2.1", "192.0.2.2", 17, 1, UDP, 16, 32))
                .ip(3, fragment("2001:db8::1", "2001:db8::2", 17, 1, UDP, 16, 32))
                .ip(4, fragment("2001:db8::1", "2001:db8::2", 17, 1, UDP, 0, 16));
    }

    private static Recording tunnels() {
        byte[] extensions = join(
                "2b00 0104 00000000 3c02 0001 00000000",
                address("2001:db8::d"),
                "3302 0102 0000 c910",
                address("2001:db8::a"),
                "3a01 0000 0000000000000000 8000 0000");
        return new Recording()
                .ip(0, ip("203.0.113.1", "203.0.113.2", 47, join("b000 0800", new byte[12], INNER)))
                .ip(1, ip("203.0.113.1", "203.0.113.2", 17, udp(1, 4789, join("08000000 00000100", ethernet(INNER)))))
                .ip(2, ip("2001:db8::1", "2001:db8::2", 0, extensions))
                .ip(3, ip("192.0.2.1", "192.0.2.2", 1, join("0800 0000")));
    }
}
