package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.IpAddress;
import dev.tracevault.netflow.SavedState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each kind of record to the stored layout, with bytes that are built here from the manual's description. */
class RecordCodecTest {
    private static final IpAddress SENDER = IpAddress.parse("192.0.2.1").orElseThrow();
    private static final long NANOS = 7000;

    static Stream<Arguments> records() {
        return Stream.of(
                Arguments.of(
                        stored('E', NANOS, SENDER, "", 1, 2, "x"),
                        new SpoolRecord.FlowDatagram(NANOS, SENDER, 1, 2, bytes("x"))),
                Arguments.of(
                        stored('S', NANOS, SENDER, "", 1, 0, "x"),
                        new SpoolRecord.SyslogMessage(NANOS, SENDER, 1, bytes("x"))),
                Arguments.of(
                        stored('P', NANOS, null, "eth0", 1, 2, "x"),
                        new SpoolRecord.CapturedFrame(NANOS, "eth0", 1, 2, bytes("x"))),
                Arguments.of(
                        stored('L', NANOS, null, "/l", 1, 2, "x"),
                        new SpoolRecord.FollowedLines(NANOS, "/l", 1, 2, bytes("x"))),
                Arguments.of(
                        stored('L', NANOS, null, "/l\0start12", 1, 2, ""),
                        new SpoolRecord.FileStart(NANOS, "/l", 12, 1, 2)),
                Arguments.of(
                        stored('L', NANOS, null, "/l\0end12", 1, 2, ""),
                        new SpoolRecord.FileEnd(NANOS, "/l", 12, 1, 2)),
                Arguments.of(
                        stored('L', NANOS, null, "/l\0current", -1, 0, ""),
                        new SpoolRecord.CurrentFile(NANOS, "/l", -1)),
                Arguments.of(
                        stored('X', 0, null, "session", 1, 0, "x"),
                        new SpoolRecord.ExporterState(new SavedState("session", 1, "x"))),
                Arguments.of(
                        stored('T', NANOS, SENDER, "", 1, 0, "x"),
                        new SpoolRecord.TemplateDatagram(
                                new SpoolRecord.FlowDatagram(NANOS, SENDER, 1, 0, bytes("x")))),
                Arguments.of(
                        stored('R', NANOS, null, "dns", 1, 0, "{}"), new SpoolRecord.PendingRow("dns", 7, 1, "{}")),
                Arguments.of(
                        stored('C', 0, SENDER, "", 1, 2, "x"),
                        new SpoolRecord.ClockState(SENDER, "", 1, 2, bytes("x"))),
                Arguments.of(
                        stored('H', NANOS, SENDER, "", 1, 2, "x"),
                        new SpoolRecord.HeldMessage(NANOS, SENDER, "", 1, 2, bytes("x"))),
                Arguments.of(
                        stored('Y', 0, null, "/l", 2024, 2, "gate"),
                        new SpoolRecord.FollowedYear("/l", 2024, 2, "gate")),
                Arguments.of(
                        stored('O', NANOS, SENDER, "", -1, 2, "x"),
                        new SpoolRecord.CommittedLine(NANOS, SENDER, OptionalLong.of(2), bytes("x"))),
                Arguments.of(
                        stored('O', NANOS, SENDER, "", 0, 0, "x"),
                        new SpoolRecord.CommittedLine(NANOS, SENDER, OptionalLong.empty(), bytes("x"))));
    }

    @ParameterizedTest
    @MethodSource("records")
    void aRecordIsReadAndWrittenAsTheManualSays(byte[] stored, SpoolRecord record) {
        List<SpoolRecord> read = new ArrayList<>();
        RecordCodec.readAll(stored, read::add);
        ByteBuffer written = ByteBuffer.allocate(RecordCodec.encode(record).maxBytes());
        RecordCodec.encode(record).writeTo(written);

        assertThat(read).containsExactly(record);
        assertThat(written.flip()).isEqualTo(ByteBuffer.wrap(stored));
    }

    @Test
    void anUnknownLetterIsRefused() {
        assertThatThrownBy(() -> RecordCodec.readAll(stored('?', 0, null, "", 0, 0, ""), record -> {}))
                .hasMessageContaining("newer tracevault");
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    private static byte[] stored(
            char letter, long nanos, IpAddress from, String name, long first, long second, String content) {
        ByteBuffer out = ByteBuffer.allocate(100).put((byte) letter).putLong(nanos);
        out.put(from == null ? new byte[] {0} : new byte[] {4, (byte) 192, 0, 2, 1});
        out.putShort((short) name.length()).put(bytes(name)).putLong(first).putLong(second);
        out.putInt(content.length()).put(bytes(content));
        byte[] record = new byte[out.position()];
        out.flip().get(record);
        return record;
    }
}
