package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Exports;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SequenceGapsTest {
    private static final String RECORDS = "flow records lost before they arrived, by gaps in sequence numbers";
    private static final String DATAGRAMS = "export datagrams lost before they arrived, by gaps in sequence numbers";

    @Test
    void v5CountsFlowsAndAGapIsNoDamage() {
        Decoding decoding = new Decoding().take(v5(0, 10), v5(0, 12), v5(0, 20));

        assertThat(decoding.select("bytes")).hasSize(6);
        assertThat(decoding.source.notes()).isEqualTo(Map.of(RECORDS, 6L));
        assertThat(decoding.source.skipped()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "-1 0 3, 2",
        "1 2 4 3 5, 0",
        "2 1 3 4, 0",
        "1 2 2 3 2 4, 0",
        "1 2 5 3 6, 1",
        "100 101 102 0 1 2, 0",
        "100 101 102 0 1 3, 1",
        "0 1 2 3 0 1 2, 0",
        "1 2 3 90000000 90000001, 0",
        "500 501 7 502, 0",
        "500 501 7 8 502 503, 0",
        "0 0 0, 0",
        "100 200 300 400 500 600 700 800 900 1000, 0"
    })
    void v9CountsDatagramsThroughWrapsReorderingAndRestarts(String numbers, long missing) {
        byte[][] datagrams = Stream.of(numbers.split(" ", -1))
                .map(number -> v9Numbered(0, Integer.parseInt(number)))
                .toArray(byte[][]::new);

        assertThat(notes(datagrams)).isEqualTo(missing == 0 ? Map.of() : Map.of(DATAGRAMS, missing));
    }

    /** The messages hold 2, 5, 3 and 4 records. */
    @ParameterizedTest
    @CsvSource({"10 12 17 20, 0", "10 12 17 27, 7", "12 17 20 24, 0", "12 17 20 30, 6", "1 2 3 4, 0"})
    void ipfixIsJudgedByHowItsExporterCounts(String numbers, long missing) {
        int[] number =
                Stream.of(numbers.split(" ", -1)).mapToInt(Integer::parseInt).toArray();

        assertThat(notes(
                        message(1, number[0], 2),
                        message(1, number[1], 5),
                        message(1, number[2], 3),
                        message(1, number[3], 4)))
                .isEqualTo(missing == 0 ? Map.of() : Map.of(RECORDS, missing));
    }

    @Test
    void aRestartThatAtOncePassesTheOldNumbersOpensNoGap() {
        assertThat(notes(message(1, 0, 5), message(1, 5, 0), message(1, 0, 6), message(1, 6, 2)))
                .isEmpty();
    }

    @Test
    void recordsThatCannotBeCountedOpenNoGap() {
        assertThat(notes(message(1, 0, 2), numbered(ipfix(1, set(300, new byte[40])), 8, 2), message(1, 12, 2)))
                .containsOnlyKeys("data sets with no template");
    }

    @Test
    void domainsAndEnginesCountApartOrTogether() {
        assertThat(notes(
                        message(2, 50, 2),
                        join(message(1, 10, 1), message(2, 52, 1)),
                        message(2, 53, 2),
                        message(1, 11, 2)))
                .isEmpty();
        assertThat(notes(v5(1, 10), v5(2, 900), v5(1, 12), v5(2, 902))).isEmpty();
        assertThat(notes(v9Numbered(1, 1), v9Numbered(2, 2), v9Numbered(1, 3), v9Numbered(2, 4), v9Numbered(1, 6)))
                .isEqualTo(Map.of(DATAGRAMS, 1L));
    }

    @Test
    void aJumpWithALowerUptimeIsARestart() {
        assertThat(notes(numbered(v9Numbered(0, 5), 4, 9_000_000), numbered(v9Numbered(0, 700), 4, 1000)))
                .isEmpty();
    }

    @Test
    void aLongStreamLosesOnlyWhatIsMissing() {
        assertThat(notes(IntStream.range(0, 1000)
                        .map(number -> number ^ 1)
                        .filter(number -> number % 100 != 50)
                        .mapToObj(number -> v9Numbered(0, number))
                        .toArray(byte[][]::new)))
                .isEqualTo(Map.of(DATAGRAMS, 10L));
    }

    @Test
    void sflowAgentsBehindOneRelayCountApart() {
        byte[] one = Exports.sflow("192.0.2.8");
        byte[] other = Exports.sflow("192.0.2.9");

        assertThat(notes(numbered(one, 16, 5), numbered(other, 16, 900), numbered(one, 16, 7)))
                .isEqualTo(Map.of(DATAGRAMS, 1L));
    }

    @Test
    void anSflowAgentMayHaveNoAddress() {
        byte[] datagram = join(i32(5), i32(0), i32(1), i32(0), i32(0), i32(1), Exports.tagged(2, new byte[12]));

        assertThat(notes(numbered(datagram, 12, 5), numbered(datagram, 12, 8))).containsEntry(DATAGRAMS, 2L);
    }

    private static byte[] v5(int engine, int number) {
        byte[] record = Exports.v5Record("10.0.0.1", 1, 0, 0);
        return numbered(numbered(Exports.v5(0, 0, record, record), 16, number), 20, engine << 16);
    }

    private static byte[] v9Numbered(int sourceId, int number) {
        return numbered(v9(sourceId, 0, set(0, template(256, "1:4")), set(256, new byte[80])), 12, number);
    }

    private static byte[] message(int domain, int number, int records) {
        return numbered(ipfix(domain, set(2, template(256, "1:4")), set(256, new byte[4 * records])), 8, number);
    }

    private static byte[] numbered(byte[] datagram, int offset, int number) {
        return ByteBuffer.wrap(datagram.clone()).putInt(offset, number).array();
    }

    private static Map<String, Long> notes(byte[]... datagrams) {
        Decoding decoding = new Decoding().take(datagrams);
        decoding.decoder.finish();
        return decoding.source.notes();
    }
}
