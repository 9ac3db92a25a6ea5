package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplatesTest {
    private static final byte[] BYTES_FIRST = set(2, template(256, "1:2 2:2"));
    private static final byte[] PACKETS_FIRST = set(2, template(256, "2:2 1:2"));
    private static final byte[] DATA = set(256, "0064 0001");

    @ParameterizedTest
    @CsvSource({"192.0.2.2, 50000, 0", "192.0.2.1, 50001, 0", "192.0.2.1, 50000, 1"})
    void eachAddressPortAndDomainHasItsOwn(String address, int port, int domain) {
        Decoding decoding = new Decoding()
                .take(ipfix(0, BYTES_FIRST))
                .from(address, port, ipfix(domain, PACKETS_FIRST))
                .take(ipfix(0, DATA))
                .from(address, port, ipfix(domain, DATA));

        assertThat(decoding.select("bytes")).containsExactlyInAnyOrder("100", "1");
    }

    @Test
    void aRedefinitionAppliesOnlyToTheDataAfterIt() {
        assertThat(new Decoding()
                        .take(ipfix(0, BYTES_FIRST, DATA, PACKETS_FIRST, DATA, DATA))
                        .select("bytes"))
                .containsExactlyInAnyOrder("100", "1", "1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0100 0000", "0002 0000"})
    void dataAfterAWithdrawalWaitsForTheNextDefinition(String withdrawal) {
        Decoding decoding =
                new Decoding().takeFile(ipfix(0, BYTES_FIRST, set(2, withdrawal), DATA), ipfix(0, PACKETS_FIRST));

        assertThat(decoding.select("bytes")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0100 0000", "0002 0000"})
    void aWithdrawalOverUdpIsIgnored(String withdrawal) {
        Decoding decoding = new Decoding().take(ipfix(0, BYTES_FIRST), ipfix(0, set(2, withdrawal)), ipfix(0, DATA));

        assertThat(decoding.select("bytes")).containsExactly("100");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("template withdrawals over UDP, which are ignored", 1L));
    }

    @Test
    void withdrawingAllOptionsTemplatesLeavesTheOthers() {
        Decoding decoding = new Decoding()
                .takeFile(ipfix(
                        0,
                        BYTES_FIRST,
                        set(3, optionsTemplate(257, "144:4")),
                        set(3, "0003 0000"),
                        DATA,
                        set(257, i32(1))));

        assertThat(decoding.select("bytes")).containsExactly("100");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("data sets with no template", 1L));
    }

    @Test
    void dataIsHeldForItsTemplateWithinALimit() {
        Decoding decoding = new Decoding(Duration.ZERO, 1 << 20, 1000);
        IntStream.rangeClosed(1, 5).forEach(bytes -> decoding.take(v9(0, 0, set(256, i32(bytes)))));
        decoding.take(v9(0, 0, set(0, template(256, "1:4"))));

        assertThat(decoding.select("bytes")).containsExactly("4", "5");
        assertThat(decoding.source.notes())
                .isEqualTo(Map.of("data sets with no template before the room to hold them ran out", 3L));
    }

    @Test
    void theQuietestExporterIsForgottenFirst() {
        Decoding decoding = new Decoding(Duration.ZERO, 8000, 1 << 20)
                .take(
                        ipfix(1, BYTES_FIRST),
                        ipfix(2, PACKETS_FIRST),
                        ipfix(1, DATA),
                        ipfix(3, BYTES_FIRST),
                        ipfix(1, DATA),
                        ipfix(2, DATA));

        assertThat(decoding.select("bytes")).containsExactly("100", "100");
        assertThat(decoding.source.notes())
                .containsKeys("exporters whose templates were forgotten to save memory", "data sets with no template");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0100 0002 0001 0002", "0100 0001 8001 0004", "0100 0001 0001 0000"})
    void aBrokenTemplateOutdatesTheOneBeforeIt(String broken) {
        Decoding decoding = new Decoding().take(ipfix(0, BYTES_FIRST, set(2, broken), DATA));

        assertThat(decoding.select("bytes")).isEmpty();
        assertThat(decoding.source.notes())
                .containsOnlyKeys("templates that are not understood", "data sets with no template");
    }

    @Test
    void variableLengthEnterpriseAndReducedFieldsAreSteppedOver() {
        byte[] template = set(2, template(256, "9/1:4 82:65535 1:3 0:0 9/2:65535 83:65535 2:1"));
        byte[] data = set(
                256,
                "ffffffff 02 6162 010000 00 ff012c",
                new byte[300],
                "07",
                "ffffffff 00 000002 01 61 00 01",
                "000000");
        Decoding decoding = new Decoding().take(ipfix(0, template, data));

        assertThat(decoding.select("bytes", "packets")).containsExactlyInAnyOrder("65536 7", "2 1");
        assertThat(decoding.source.notes()).isEmpty();
    }

    @Test
    void v9HasVendorFieldsWithoutAnEnterpriseAndMayBeFilledWithZeros() {
        Decoding decoding = new Decoding()
                .take(v9(0, 0, set(0, template(256, "56701:2 1:4")), set(256, "ffff", i32(9), "abcd"), new byte[101]));

        assertThat(decoding.select("bytes")).containsExactly("9");
        assertThat(decoding.source.notes()).isEmpty();
    }

    @Test
    void aRecordThatOverrunsItsSetIsCounted() {
        Decoding decoding = new Decoding()
                .take(ipfix(0, set(2, template(256, "1:4 82:65535")), set(256, i32(1), "00", i32(2), "05 61")));

        assertThat(decoding.select("bytes")).containsExactly("1");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("flow records that are cut short or cut off", 1L));
    }

    @Test
    void aCutMessageKeepsItsWholeRecords() {
        Decoding decoding = new Decoding().takeCut(ipfix(0, BYTES_FIRST, set(256, "0001 0001 0002 0001")), 1);

        assertThat(decoding.select("bytes")).containsExactly("1");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("exports that are cut short", 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10, 23, 24})
    void aCutInOrBeforeADatagramsSecondMessageIsCounted(int missingBytes) {
        Decoding decoding = new Decoding().takeCut(join(ipfix(0, BYTES_FIRST), ipfix(0, DATA)), missingBytes);

        assertThat(decoding.source.notes()).isEqualTo(Map.of("exports that are cut short", 1L));
    }

    @Test
    void aDatagramMayHoldSeveralMessagesAndReservedSets() {
        Decoding decoding = new Decoding().take(join(ipfix(0, BYTES_FIRST, set(4, "00000000")), ipfix(0, DATA)));

        assertThat(decoding.select("bytes")).containsExactly("100");
        assertThat(decoding.source.skipped()).isEqualTo(1);
    }

    @Test
    void recallingLearnsTemplatesButGivesNoFlows() {
        Decoding decoding = new Decoding();
        for (byte[] old : List.of(ipfix(0, set(257, i32(7))), ipfix(0, BYTES_FIRST, DATA))) {
            decoding.decoder.recall(Decoding.export("192.0.2.1", 50_000, old, old.length));
        }

        assertThat(decoding.take(ipfix(0, set(2, template(257, "1:4")), DATA)).select("bytes"))
                .containsExactly("100");
        assertThat(decoding.source.notes()).isEmpty();
    }
}
