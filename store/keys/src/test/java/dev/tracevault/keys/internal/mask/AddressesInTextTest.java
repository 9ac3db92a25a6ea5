package dev.tracevault.keys.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.secret.SecretKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressesInTextTest {
    private final Pseudonyms pseudonyms = new Pseudonyms(new SecretKey(new byte[32]));

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "from %s: 11: Bye | 2001:db8::1",
                "from %s port 22 | 192.0.2.7",
                "http://%s:80/a | 192.0.2.7",
                "[%s]:443 | 2001:db8::1",
                "%s:443 | 2001:db8:1:2:3:4:5:6",
                "host:%s | 192.0.2.7",
                "at 10:00:00 %s. | 2001:db8::1",
                "%s/24 | 192.0.2.0"
            })
    void anAddressIsReplacedWhateverSurroundsIt(String form, String address) {
        assertThat(pseudonyms.ofAddressesIn(form.formatted(address)))
                .isEqualTo(form.formatted(pseudonyms.of(address)))
                .doesNotContain(address);
    }

    @Test
    void aLabelDoesNotHideOne() {
        assertThat(pseudonyms.ofAddressesIn("IPv6:2001:db8::1")).doesNotContain("db8");
    }
}
