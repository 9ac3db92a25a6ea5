package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.i64;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.later;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Exports.v9OptionsTemplate;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a decoder takes from earlier decoders, and from its sender's other ports. */
class SavedStateTest {
    private static final int PORT = 50_000;
    private static final int DAY = 86_400;
    private static final byte[] BYTES_FIRST = set(0, template(256, "1:2 2:2"));
    private static final byte[] PACKETS_FIRST = set(0, template(256, "2:2 1:2"));
    private static final byte[] DATA = v9(0, 0, set(256, "0064 0001"));

    @Test
    void eachExportGetsTheTemplateAndRateOfItsOwnTime() {
        Decoding decoding = new Decoding()
                .at(0, PORT, v9(0, 0, BYTES_FIRST, rate(10)))
                .restarted()
                .at(900, PORT, v9(0, 0, PACKETS_FIRST, rate(30)))
                .restarted()
                .at(300, PORT, DATA, v9(0, 0, rate(20)))
                .at(400, PORT, DATA);

        assertThat(decoding.select("bytes")).containsExactly("1000", "2000");
        assertThat(decoding.restarted().at(1000, PORT, DATA).select("bytes")).containsExactly("30");
    }

    @Test
    void aMuchOlderFileTakesNothingFromLaterOnes() {
        Decoding later = new Decoding().at(DAY, PORT, v9(0, 0, BYTES_FIRST, rate(10)));

        assertThat(later.restarted().at(0, PORT, DATA).select("bytes")).isEmpty();
        assertThat(later.restarted().at(0, PORT, v9(0, 0, BYTES_FIRST), DATA).select("bytes"))
                .containsExactly("100");
        assertThat(later.restarted().at(DAY - 60, PORT, DATA).select("bytes")).containsExactly("1000");
    }

    @Test
    void afterALongBreakSavedValuesServeOnlyIfNoNewOnesCome() {
        Decoding old = new Decoding().at(0, PORT, v9(0, 0, BYTES_FIRST, rate(10)));

        assertThat(old.restarted().at(DAY, PORT, DATA).select("bytes")).containsExactly("1000");
        assertThat(old.restarted()
                        .at(DAY, PORT, DATA)
                        .at(DAY + 60, PORT, v9(0, 0, PACKETS_FIRST, rate(7)))
                        .select("bytes"))
                .containsExactly("7");
    }

    @Test
    void theExportersStartIsKept() {
        Decoding first = new Decoding()
                .take(ipfix(
                        0,
                        set(2, template(256, "22:4 21:4")),
                        set(3, optionsTemplate(257, "143:4 160:8")),
                        set(257, i32(1), i64(SECONDS * 1000L - 5000))));

        assertThat(first.restarted()
                        .take(ipfix(0, set(256, i32(1000), i32(4000))))
                        .times())
                .containsExactly("-4000000 -1000000");
    }

    /** Two updates of 10 and 20 bytes and a teardown of 35, each in an ingest of its own. */
    @ParameterizedTest
    @ValueSource(strings = {"012", "021", "102", "120", "201", "210"})
    void aFirewallConnectionCountsOnceInAnyOrder(String order) {
        List<byte[]> events = List.of(event("05 0a", 60), event("05 14", 120), event("02 23", 150));
        Decoding decoding = new Decoding();
        long bytes = 0;
        for (int step = 0; step < order.length(); step++) {
            decoding = decoding.restarted().take(events.get(order.charAt(step) - '0'));
            bytes += Long.parseLong(decoding.select("bytes").get(0));
        }

        assertThat(bytes).isEqualTo(35);
    }

    @Test
    void recalledUpdatesAreNotAddedToTheSavedOnes() {
        byte[][] updates = {event("05 0a", 60), event("05 14", 120)};
        Decoding grown = new Decoding().take(updates).restarted();
        Stream.of(updates).forEach(old -> grown.decoder.recall(Decoding.export("192.0.2.1", PORT, old, old.length)));

        assertThat(grown.take(event("02 23", 150)).select("bytes")).containsExactly("5");
        assertThat(grown.times()).containsExactly("120000000 150000000");
    }

    @Test
    void v9FallsBackToAnotherPortsTemplateAndRate() {
        Decoding decoding =
                new Decoding().at(0, PORT, v9(0, 0, BYTES_FIRST, rate(10))).at(1, 1, DATA);

        assertThat(decoding.select("bytes")).containsExactly("1000");
        assertThat(decoding.source.notes())
                .containsEntry("data sets decoded with a template from another port or file", 1L);
        assertThat(decoding.restarted().at(2, 2, DATA).select("bytes")).containsExactly("1000");
    }

    @Test
    void aPortsOwnTemplateWinsThoughItComesLate() {
        assertThat(new Decoding()
                        .at(0, PORT, v9(0, 0, BYTES_FIRST, rate(10)))
                        .at(1, 1, DATA, v9(0, 0, PACKETS_FIRST))
                        .select("bytes"))
                .containsExactly("1");
    }

    @Test
    void noTemplateIsBorrowedByIpfixOrAcrossDomainsOrIfItDoesNotFit() {
        Decoding decoding = new Decoding()
                .at(0, PORT, v9(0, 0, set(0, template(256, "1:4 2:4"))), ipfix(0, set(2, template(256, "1:4"))))
                .at(1, 1, ipfix(0, set(256, i32(1))), v9(9, 0, set(256, i64(1))), v9(0, 0, set(256, i64(1), i32(1))));

        assertThat(decoding.select("bytes")).isEmpty();
        assertThat(decoding.source.notes()).isEqualTo(Map.of("data sets with no template", 3L));
    }

    @Test
    void aLargeStateIsSavedInPartsThatMayComeInAnyOrder() {
        Decoding first = new Decoding().take(ipfix(0, set(2, template(256, "8:4 85:1"))));
        IntStream.range(0, 3000).forEach(flow -> first.take(ipfix(0, set(256, i32(flow), "01"))));
        first.decoder.finish();
        List<SavedState> parts = first.decoder.saveAll();
        Decoding second = new Decoding();
        IntStream.range(0, parts.size()).forEach(index -> second.decoder.restore(parts.get(parts.size() - 1 - index)));
        IntStream.range(0, 3000).forEach(flow -> second.take(ipfix(0, set(256, i32(flow), "03"))));

        assertThat(parts).hasSizeGreaterThan(3);
        assertThat(second.select("bytes")).hasSize(3000).containsOnly("2");
    }

    private static byte[] rate(int rate) {
        return join(set(1, v9OptionsTemplate(300, "1:4", "34:4")), set(300, i32(0), i32(rate)));
    }

    private static byte[] event(String codeAndBytes, int seconds) {
        return ipfix(
                0,
                set(2, template(256, "148:1 233:1 231:1 150:4 322:4")),
                set(256, "07", codeAndBytes, i32(SECONDS), i32(SECONDS + seconds)));
    }
}
