package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.i64;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FlowRecordsTest {
    private static final long MILLIS = SECONDS * 1000L;
    private static final long NTP = (SECONDS + 2_208_988_800L) << 32;

    static Stream<Object[]> times() {
        return Stream.of(
                new Object[] {"150:4 151:4", join(i32(SECONDS - 9), i32(SECONDS - 2)), "-9000000 -2000000"},
                new Object[] {"152:8 153:8", join(i64(MILLIS - 9), i64(MILLIS - 2)), "-9000 -2000"},
                new Object[] {"154:8 155:8", join(i64(NTP + 4096), i64(NTP + (1L << 31))), "1 500000"},
                new Object[] {"156:8 157:8", join(i64(NTP - (1L << 30)), i64(NTP + 8000)), "-250000 1"},
                // The last 11 bits would round 2.4 up to 3 microseconds.
                new Object[] {"154:8 155:8", join(i64(NTP + 0x2800), i64(NTP + 0x2FFF)), "2 2"},
                // 999 and 1,000 nanoseconds, rounded down to binary fractions.
                new Object[] {"156:8 157:8", join(i64(NTP + 4290), i64(NTP + 4294)), "0 1"},
                new Object[] {"158:4 159:4", join(i32(900), i32(20)), "-900 -20"},
                new Object[] {"160:8 22:4 21:4", join(i64(MILLIS - 5000), i32(1000), i32(4000)), "-4000000 -1000000"},
                new Object[] {
                    "160:8 22:4 21:4", join(i64(MILLIS - (1L << 32) - 500), i32(-500), i32(100)), "-1000000 -400000"
                },
                new Object[] {"160:8 22:4 21:4", join(i64(MILLIS - 5000), i32(900_000), i32(902_000)), "-2000000 0"},
                new Object[] {"22:4 21:4", join(i32(-1000), i32(2000)), "-3000000 0"},
                new Object[] {"152:8 161:4", join(i64(MILLIS - 9), i32(4)), "-9000 -5000"},
                new Object[] {"153:8 162:4", join(i64(MILLIS - 9), i32(4)), "-9004 -9000"},
                new Object[] {"152:8 323:8", join(i64(MILLIS - 9), i64(MILLIS - 2)), "-9000 -2000"},
                new Object[] {"322:4", i32(SECONDS - 1), "-1000000 -1000000"},
                new Object[] {"325:8", i64(NTP + (1L << 31)), "500000 500000"},
                new Object[] {"152:8 153:8", join(i64(0), i64(Long.MAX_VALUE)), "0 0"},
                new Object[] {"1:4", i32(1), "0 0"});
    }

    @ParameterizedTest
    @MethodSource("times")
    void everyFormOfTimeIsRead(String fields, byte[] record, String times) {
        assertThat(decode(fields, record).times()).containsExactly(times);
    }

    @Test
    void ntpTimesGoOnAfter2036() {
        assertThat(decode("156:8", i64(1L << 32)).select("ts")).containsExactly("2085978497000000");
    }

    @Test
    void uptimesCountFromTheV9HeaderOrFromAnIpfixOption() {
        byte[] data = set(256, i32(1000), i32(4000));
        Decoding decoding = new Decoding()
                .take(
                        v9(0, 5000, set(0, template(256, "22:4 21:4")), data),
                        ipfix(0, set(2, template(256, "22:4 21:4")), data),
                        ipfix(0, set(3, optionsTemplate(257, "143:4 160:8")), set(257, i32(1), i64(MILLIS - 5000))));

        assertThat(decoding.times()).containsExactly("-4000000 -1000000", "-4000000 -1000000");
    }

    @ParameterizedTest
    @CsvSource({
        "10.0.0.1, 10.0.0.2, ::, ::, 10.0.0.1 10.0.0.2",
        "0.0.0.0, 0.0.0.0, 2001:db8::1, 2001:db8::2, 2001:db8::1 2001:db8::2",
        "0.0.0.0, 0.0.0.0, ::, ff02::1, :: ff02::1",
        "0.0.0.0, 255.255.255.255, ::, ::, 0.0.0.0 255.255.255.255"
    })
    void ofTwoFamiliesOfAddressesTheUsedOneCounts(String src4, String dst4, String src6, String dst6, String chosen) {
        assertThat(decode("27:16 28:16 8:4 12:4", address(src6), address(dst6), address(src4), address(dst4))
                        .select("src_ip", "dst_ip"))
                .containsExactly(chosen);
    }

    @ParameterizedTest
    @CsvSource({
        "85:1 86:1 1:1 2:1, 09 09 05 01, 5 1 5 null null",
        "85:1 86:1 29305/85:1 29305/86:1, 05 01 07 02, 5 1 5 7 2",
        "29305/1:1 29305/2:1 1:1 2:1, 07 02 05 01, 5 1 5 7 2",
        "231:1 298:1 232:1 299:1, 05 01 07 02, 5 1 5 7 2",
        "1:1 2:1 23:1 24:1, 05 01 05 01, 5 1 5 null null",
        "23:1 24:1, 05 01, 5 1 null null null",
        "1:1 1:1, 05 09, 5 null 5 null null",
        "1:8, 0000010000000000, 1099511627776 null 1099511627776 null null"
    })
    void countersAreChosenAndNeverAdded(String fields, String record, String expected) {
        assertThat(decode(fields, record)
                        .select("bytes", "packets", "exported_bytes", "reverse_bytes", "reverse_packets"))
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "32:2, 0301",
        "139:2, 0301",
        "176:1 177:1, 0301",
        "178:1 179:1, 0301",
        "11:2, 0301",
        "32:2 11:2, 00000301"
    })
    void icmpIsFoundWhereverItIsPut(String fields, String record) {
        assertThat(decode("4:1 " + fields, "01", record).select("icmp_type", "icmp_code", "dst_port"))
                .containsExactly("3 1 null");
    }

    @ParameterizedTest
    @CsvSource({
        "32:2, 0800, 1 8 0 null",
        "32:2, 0000, 1 0 0 null",
        "176:1 177:1, 0301, 1 3 1 null",
        "139:2, 8000, 58 128 0 null",
        "27:16 32:2, 20010db8000000000000000000000001 8000, 58 128 0 null",
        "7:2 11:2 32:2, 0000 0000 0800, 1 8 0 null",
        "7:2 11:2 32:2, 9c40 0035 0000, null null null 53",
        "182:2 183:2, 9c40 01bb, 6 null null 443",
        "180:2 181:2, 9c40 0035, 17 null null 53"
    })
    void aMissingProtocolFollowsFromTheOtherElements(String fields, String record, String expected) {
        assertThat(decode(fields, record).select("protocol", "icmp_type", "icmp_code", "dst_port"))
                .containsExactly(expected);
    }

    @Test
    void mappedAddressesAreStoredAsIpv4() {
        String mapped = "00000000 00000000 0000ffff ";

        assertThat(decode(
                                "27:16 28:16 62:16 131:16",
                                mapped + "0a000001",
                                address("64:ff9b::a00:2"),
                                mapped + "00000000",
                                mapped + "c0000209")
                        .select("src_ip", "dst_ip", "next_hop", "exporter"))
                .containsExactly("10.0.0.1 64:ff9b::a00:2 null 192.0.2.9");
    }

    @ParameterizedTest
    @CsvSource({"225:4 226:4 227:2 228:2", "40001:4 40002:4 40003:2 40004:2"})
    void onlyWhatNatChangedIsStored(String fields) {
        String before = "0a000001 c0000209 c350 01bb 06";

        Decoding decoding = new Decoding()
                .take(v9(
                        0,
                        0,
                        set(0, template(256, "8:4 12:4 7:2 11:2 4:1 " + fields)),
                        set(256, before + "c6336401 c0000209 ee48 01bb", before + "00000000 0a000002 0000 20fb")));

        assertThat(decoding.select("nat_src_ip", "nat_dst_ip", "nat_src_port", "nat_dst_port"))
                .containsExactlyInAnyOrder("198.51.100.1 null 61000 null", "null 10.0.0.2 null 8443");
    }

    @Test
    void theDirectionIsStoredWhereItIsGiven() {
        assertThat(decode("61:1", "00 01 ff").select("direction"))
                .containsExactlyInAnyOrder("ingress", "egress", "null");
        assertThat(decode("1:1", "01").select("direction")).containsExactly("null");
    }

    @Test
    void aMediatorNamesTheExporterAndBgpStandsInForTheNextHop() {
        assertThat(decode("130:4 15:4 18:4", address("192.0.2.9"), i32(0), address("192.0.2.7"))
                        .select("exporter", "next_hop"))
                .containsExactly("192.0.2.9 192.0.2.7");
    }

    /** Events are the code (1 created, 5 updated, 2 deleted), then the bytes. */
    @ParameterizedTest
    @CsvSource({
        "231, 0100 0550 0250, 80",
        "231, 0510 0520 0220, 48",
        "231, 0510 0520 0238, 56",
        "231, 0510 0520 0208, 56",
        "231, 0250, 80",
        "231, 0510 0520, 48",
        "231, 0510 0210 0210, 32",
        "1, 0550 0250, 160"
    })
    void aFirewallConnectionCountsOnce(int counter, String events, long total) {
        Decoding decoding = new Decoding().take(ipfix(0, set(2, template(256, "148:1 233:1 " + counter + ":1"))));
        Stream.of(events.split(" ", -1)).forEach(event -> decoding.take(ipfix(0, set(256, "01", event, "02", event))));

        assertThat(decoding.select("bytes").stream().mapToLong(Long::parseLong).sum())
                .isEqualTo(2 * total);
    }

    @Test
    void aTeardownKeepsWhatWasSentBesideWhatItAdds() {
        Decoding decoding = new Decoding()
                .take(v9(
                        0,
                        0,
                        set(0, template(256, "8:4 40005:1 231:1 232:1")),
                        set(256, i32(1), "05 0a 14", i32(2), "03 00 00", i32(1), "02 0a 14")));

        assertThat(decoding.select("firewall_event", "exported_bytes", "bytes", "reverse_bytes"))
                .containsExactlyInAnyOrder("updated 10 10 20", "denied 0 0 0", "deleted 10 0 0");
    }

    private static Decoding decode(String fields, Object... record) {
        return new Decoding().take(ipfix(0, set(2, template(256, fields)), set(256, record)));
    }
}
