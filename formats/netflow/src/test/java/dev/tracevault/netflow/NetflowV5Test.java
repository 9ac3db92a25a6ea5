package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.v5;
import static dev.tracevault.testing.Exports.v5Record;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetflowV5Test {
    private static final byte[] RECORD = v5Record("10.0.0.1", 300, 1000, 4000);

    @Test
    void everyFieldHasItsColumn() {
        Decoding decoding = new Decoding().take(v5(5000, 0, RECORD));

        assertThat(decoding.select(
                        "src_ip", "dst_ip", "src_port", "dst_port", "protocol", "tcp_flags", "packets", "bytes"))
                .containsExactly("10.0.0.1 198.51.100.1 40000 443 6 27 2 300");
        assertThat(decoding.select(
                        "exporter", "next_hop", "in_interface", "out_interface", "src_as", "dst_as", "sampling_rate"))
                .containsExactly("192.0.2.1 192.0.2.254 3 4 64496 64497 null");
        assertThat(decoding.times()).containsExactly("-4000000 -1000000");
    }

    @ParameterizedTest
    @CsvSource({
        "500, -1500, 200, -2000000 -300000", // The uptime wraps within the flow.
        "500, -1500, -1000, -2000000 -1500000", // It wraps between the flow and its export.
        "-100, -1100, 50, -1000000 150000", // It wraps just after the header was made.
        "5000, 4000, 5020, -1000000 20000",
        "5000, 4000, 3000, -2000000 -1000000"
    })
    void uptimesAreComparedAcrossTheWrapAndMayBeAhead(int header, int first, int last, String times) {
        assertThat(new Decoding()
                        .take(v5(header, 0, v5Record("10.0.0.1", 1, first, last)))
                        .times())
                .containsExactly(times);
    }

    @Test
    void anExporterWithoutAClockGetsTheTimeOfArrival() {
        byte[] datagram = ByteBuffer.wrap(v5(5000, 0, RECORD)).putInt(8, 0).array();

        assertThat(new Decoding().take(datagram).times()).containsExactly("-3999995 -999995");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 0x4000 | 100, 0x8000 | 100})
    void theHeadersRateScalesWhateverItsMode(int sampling) {
        assertThat(new Decoding()
                        .take(v5(5000, sampling, RECORD))
                        .select("packets", "bytes", "exported_packets", "exported_bytes", "sampling_rate"))
                .containsExactly("200 30000 2 300 100");
    }

    @Test
    void icmpHasItsTypeAndCodeInThePlaceOfAPort() {
        byte[] icmp = ByteBuffer.wrap(RECORD.clone())
                .putShort(34, (short) 0x0301)
                .put(38, (byte) 1)
                .array();

        assertThat(new Decoding()
                        .take(v5(5000, 0, icmp))
                        .select("icmp_type", "icmp_code", "src_port", "dst_port", "tcp_flags"))
                .containsExactly("3 1 null null null");
    }

    @Test
    void aCutDatagramKeepsItsWholeRecordsAndCountsTheRest() {
        Decoding decoding = new Decoding().takeCut(v5(5000, 0, RECORD, RECORD, RECORD), 50);

        assertThat(decoding.select("bytes")).containsExactly("300");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("flow records that are cut short or cut off", 2L));
    }

    @Test
    void wrongLengthsAreSalvagedOnlyFromAKnownExporter() {
        byte[] sound = v5(5000, 0, RECORD, RECORD);
        byte[] wrong = Arrays.copyOf(sound, sound.length - 1);
        Decoding decoding = new Decoding().take(sound, wrong).from("192.0.2.53", 53, wrong);

        assertThat(decoding.select("exporter")).containsExactly("192.0.2.1", "192.0.2.1", "192.0.2.1");
        assertThat(decoding.source.skipped()).isEqualTo(2);
    }

    @Test
    void obsoleteVersionsAreNamedAndOtherTrafficIsLeftAlone() {
        Decoding decoding = new Decoding().take(join("0007 0001", new byte[72]), join("1234 0100", new byte[72]));

        assertThat(decoding.select("bytes")).isEmpty();
        assertThat(decoding.source.notes().keySet()).singleElement().asString().contains("v7");
    }
}
