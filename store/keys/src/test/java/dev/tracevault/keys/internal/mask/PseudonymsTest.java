package dev.tracevault.keys.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.IpAddress;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PseudonymsTest {
    /** The key of the sample trace that comes with Crypto-PAn. */
    private static final byte[] SAMPLE_KEY =
            HexFormat.of().parseHex("1522178d33a4cf80130a5b1649907d10d8988f837979652762574c2d2a842202");

    /** The IPv4 pairs are from that trace, and the IPv6 ones from the tests of Yawning Angel's cryptopan. */
    @ParameterizedTest
    @CsvSource({
        "128.11.68.132, 135.242.180.132",
        "129.118.74.4, 134.136.186.123",
        "130.132.252.244, 133.68.164.234",
        "141.223.7.43, 141.167.8.160",
        "192.102.249.13, 252.138.62.131",
        "24.0.250.221, 100.15.198.226",
        "::1, 78ff:f001:9fc0:20df:8380:b1f1:704:ed",
        "2001:db8::1, 4401:2bc:603f:d91d:27f:ff8e:e6f1:dc1e"
    })
    void cryptoPanMatchesPublishedVectors(String address, String pseudonym) {
        assertThat(new CryptoPan(SAMPLE_KEY).of(IpAddress.parse(address).orElseThrow()))
                .hasToString(pseudonym);
    }

    @Test
    void addressesShareExactlyAsLongAPrefixAsBefore() {
        CryptoPan pseudonyms = new CryptoPan(SAMPLE_KEY);
        Random random = new Random(1);
        for (int shared = 0; shared < 128; shared++) {
            IpAddress one = new IpAddress(true, random.nextLong(), random.nextLong());
            long bit = Long.MIN_VALUE >>> shared;
            IpAddress first = pseudonyms.of(one);
            IpAddress second = pseudonyms.of(
                    new IpAddress(true, one.high() ^ (shared < 64 ? bit : 0), one.low() ^ (shared < 64 ? 0 : bit)));

            assertThat(first.network(shared)).isEqualTo(second.network(shared));
            assertThat(first.network(shared + 1)).isNotEqualTo(second.network(shared + 1));
        }
    }

    @Test
    void listsKeepTheirAddressesAndOtherTextGetsAKeyedHash() {
        Pseudonyms ours = new Pseudonyms(SecretKey.generate());

        assertThat(ours.of("192.0.2.1,2001:db8::1")).isEqualTo(ours.of("192.0.2.1") + "," + ours.of("2001:DB8::1"));
        assertThat(Stream.of("root", "Root", "", "192.0.2.1,root").map(ours::of))
                .doesNotHaveDuplicates()
                .allMatch(text -> text.matches("[0-9a-f]{24}"));
        assertThat(ours.of("root"))
                .isEqualTo(ours.of("root"))
                .isNotEqualTo(new Pseudonyms(SecretKey.generate()).of("root"));
    }
}
