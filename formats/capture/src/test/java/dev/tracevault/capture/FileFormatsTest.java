package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ethernet;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.extract.Selection;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.framing.Framing;
import dev.tracevault.capture.framing.FramingText;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.capture.packet.FragmentJoiner;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The corners of draft-ietf-opsawg-pcap and draft-ietf-opsawg-pcapng. The files built here are big-endian. */
class FileFormatsTest {
    /** 45 bytes, so that a block pads it. */
    private static final byte[] FRAME = ethernet(ip("192.0.2.1", "192.0.2.2", 17, udp(1000, 2000, new byte[3])));

    private static final byte[] SECTION = section("0001 0000");
    private static final byte[] CUSTOM = block(0xBAD, "00007ed9 01020304");

    static Stream<Arguments> oddFiles() {
        byte[] cut = Arrays.copyOf(FRAME, 42);
        byte[] inJanuary2011 = new Recording()
                .frame(0x4D3CB2A1L * 1_000_000 + 512 - Recording.START_MICROS, FRAME)
                .pcap();
        return Stream.of(
                Arguments.of("pcap 2.2", join(header("0002 0002", 1), record(45, 42, cut)), "1000002000 42 45"),
                Arguments.of(
                        "pcap 2.3, swapped", join(header("0002 0003", 1), record(45, 42, cut)), "1000002000 42 45"),
                Arguments.of("pcap 2.3", join(header("0002 0003", 1), record(42, 45, cut)), "1000002000 42 45"),
                Arguments.of(
                        "pcap with a frame check sequence",
                        join(header("0002 0004", 0x2400_0001), record(49, 49, join(FRAME, "01020304"))),
                        "1000002000 49 49"),
                Arguments.of("a second that reads as a magic number", inJanuary2011, "1295823521000512000 45 45"),
                Arguments.of("pcapng 1.2", join(section("0001 0002"), described(""), packet(7)), "7000 45 45"),
                Arguments.of("seconds", join(SECTION, described("0009 0001 00000000"), packet(7)), "7000000000 45 45"),
                Arguments.of(
                        "a binary resolution, after other options",
                        join(
                                SECTION,
                                described("0002 0003 65746800 000d 0001 00000000 0009 0001 8a000000"),
                                packet(1536)),
                        "1500000000 45 45"),
                Arguments.of(
                        "an obsolete packet block with a drop count",
                        join(SECTION, described(""), block(2, "0000 0009 00000000 00000007 0000002d 0000002d", FRAME)),
                        "7000 45 45"),
                Arguments.of(
                        "names, statistics and secrets",
                        join(
                                SECTION,
                                described(""),
                                block(4, "00000000"),
                                block(10, "544c534b 00000000"),
                                packet(7),
                                block(5, new byte[12])),
                        "7000 45 45"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("oddFiles")
    void readsAnOddFile(String name, byte[] file, String packet) {
        Analysis analysis = new Analysis().splitBytes(30).run(file);
        assertThat(analysis.select(Packets.TABLE, "ts_ns captured_bytes wire_bytes"))
                .as(name)
                .containsExactly(packet);
        assertThat(analysis.flows("dst_port bytes")).containsExactly("2000 31");
        assertThat(analysis.source().notes())
                .isEqualTo(name.contains("obsolete") ? Map.of(DropCounts.NOTE, 9L) : Map.of());
        assertThat(analysis.source().damage()).isNull();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("oddFiles")
    void tsharkReadsItAlike(String name, byte[] file, String packet, @TempDir Path folder) throws Exception {
        assertThat(tshark(file, folder)).as(name).containsExactly(packet);
    }

    @ParameterizedTest
    @CsvSource({
        "0003 0000, 1, pcap version 3.0",
        "0001 0000, 1, pcap version 1.0",
        "0002 0004, 0x00010001, reserved bits",
        "0002 0004, 0x08000001, reserved bits"
    })
    void refusesAPcapHeaderThatMeansSomethingElse(String version, int link, String reason) {
        Source source = new Analysis()
                .run(join(header(version, link), record(45, 45, FRAME)))
                .source();
        assertThat(source.records()).isZero();
        assertThat(source.damage()).startsWith("at offset 0").contains(reason);
    }

    @ParameterizedTest
    @CsvSource({"0002 0000, pcapng version 2.0", "0001 0001, pcapng version 1.1"})
    void stopsAtASectionOfAnotherVersion(String version, String reason) {
        byte[] known = join(SECTION, described(""), packet(1));
        Source source = new Analysis()
                .run(join(known, section(version), described(""), packet(2)))
                .source();
        assertThat(source.records()).isEqualTo(1);
        assertThat(source.damage()).startsWith("at offset " + known.length).contains(reason);
    }

    @Test
    void anIndexRemembersAnOldVersion() {
        RangeReader reader = reader(header("0002 0002", 1));
        reader.read();
        Framing framing = reader.next().framing();
        assertThat(FramingText.parse(FramingText.of(framing))).isEqualTo(framing);
    }

    @Test
    void notesBlocksOfOtherContentOnceThoughTheFileGrows() {
        byte[] before = join(SECTION, described(""), CUSTOM, packet(1));
        Source grown = new Source(0, before.length);
        PacketSequencer sequencer = new PacketSequencer(packet -> {}, new FragmentJoiner(false));
        sequencer.begin(grown);
        RangeReader reader = reader(join(before, CUSTOM, block(0x8000_0001), packet(2)));
        for (var batch = reader.read(); batch != null; batch = reader.read()) {
            sequencer.accept(batch);
        }
        assertThat(grown.records()).isEqualTo(1);
        assertThat(grown.skipped()).isZero();
        assertThat(grown.notes())
                .containsExactly(
                        entry("pcapng blocks that hold no packet, such as custom blocks and journal entries", 2L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0009 0004 00000009", "000e 0004 00000064", "0002 0100 0009 0001 09000000"})
    void notesAnOptionThatMayHideTheClock(String options) {
        Source source =
                new Analysis().run(join(SECTION, described(options), packet(1))).source();
        assertThat(source.records()).isEqualTo(1);
        assertThat(source.notes())
                .containsExactly(
                        entry("pcapng interfaces with a malformed option, whose packets' times may be wrong", 1L));
    }

    @ParameterizedTest
    @CsvSource({
        "80, 3, 3000000000",
        "a8, 1100, 1",
        "bf, -1, 1999999999",
        "0c, 1234567890123456, 1234567890123",
        "06000000 000e 0008 ffffffffff, 16777217000000, 1000000000"
    })
    void convertsTicksExactly(String resolution, long ticks, String nanos) {
        byte[] file = join(SECTION, described("0009 0001" + resolution + "000000"), packet(ticks));
        assertThat(new Analysis().run(file).select(Packets.TABLE, "ts_ns")).containsExactly(nanos);
    }

    @Test
    void aSimplePacketEndsAtTheSnapLengthNotThePadding() {
        byte[] file = join(SECTION, block(1, "0001 0000 0000002b"), block(3, i32(45), Arrays.copyOf(FRAME, 43)));
        assertThat(new Analysis().run(file).select(Packets.TABLE, "captured_bytes wire_bytes"))
                .containsExactly("43 45");
    }

    @Test
    void anExtractKeepsATimeThatPcapCannotHold(@TempDir Path folder) throws Exception {
        byte[] extract = extract(join(SECTION, described(""), packet(5_000_000_000_000_000L)));
        assertThat(new Analysis().run(extract).select(Packets.TABLE, "ts")).containsExactly("5000000000000000");
        assertThat(tshark(extract, folder)).containsExactly("5000000000000000000 45 45");
    }

    @Test
    void anExtractKeepsAFrameAboveThePcapSnapLength() throws IOException {
        Recording recording = new Recording().snapLength(1 << 20).frame(0, Arrays.copyOf(FRAME, 300_000));
        for (byte[] file : List.of(recording.pcap(BIG_ENDIAN, false), recording.pcapng(LITTLE_ENDIAN, 6))) {
            assertThat(new Analysis().run(extract(file)).select(Packets.TABLE, "captured_bytes"))
                    .containsExactly("300000");
        }
    }

    @Test
    void anExtractGivesASimplePacketTheTimeOfItsRow() throws IOException {
        byte[] extract = extract(join(SECTION, described(""), packet(9_000_000), block(3, i32(45), FRAME)));
        assertThat(CaptureFormat.of(extract)).contains(CaptureFormat.PCAP);
        assertThat(new Analysis().keepDuplicates().run(extract).select(Packets.TABLE, "ts"))
                .containsExactly("9000000", "9000000");
    }

    private static byte[] extract(byte[] file) throws IOException {
        ArrayContent content = new ArrayContent(file);
        List<Selection.Run> runs =
                CaptureIndex.build(CaptureFormat.of(file).orElseThrow(), content, 1).ranges().stream()
                        .map(range -> new Selection.Run(0, 0, range, offset -> content))
                        .toList();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new Selection(runs, false, packet -> true).writeTo(out, false);
        return out.toByteArray();
    }

    private static RangeReader reader(byte[] file) {
        return new RangeReader(
                new ArrayContent(file), CaptureFormat.of(file).orElseThrow().start(), file.length);
    }

    /** Each packet's nanoseconds, captured length and wire length. */
    private static List<String> tshark(byte[] file, Path folder) throws Exception {
        Path path = Files.write(folder.resolve("capture"), file);
        return Outside.run(
                        "tshark",
                        "-r",
                        path.toString(),
                        "-Tfields",
                        "-eframe.time_epoch",
                        "-eframe.cap_len",
                        "-eframe.len")
                .stream()
                .map(line -> line.replace(".", "").replace('\t', ' ').replaceFirst("^0+", ""))
                .toList();
    }

    private static byte[] header(String version, int link) {
        return join("a1b2c3d4", version, new byte[8], "0000ffff", i32(link));
    }

    private static byte[] record(int firstLength, int secondLength, byte[] frame) {
        return join(i32(1), i32(2), i32(firstLength), i32(secondLength), frame);
    }

    private static byte[] section(String version) {
        return block(0x0A0D0D0A, "1a2b3c4d", version, "ffffffffffffffff");
    }

    /** An Ethernet interface with no snap length. */
    private static byte[] described(String options) {
        return block(1, "0001 0000 00000000", options);
    }

    private static byte[] packet(long ticks) {
        return block(6, i32(0), ByteBuffer.allocate(8).putLong(ticks).array(), i32(45), i32(45), FRAME);
    }

    private static byte[] block(int type, Object... parts) {
        byte[] body = join(parts);
        byte[] length = i32(12 + ((body.length + 3) & ~3));
        return join(i32(type), length, body, new byte[-body.length & 3], length);
    }
}
