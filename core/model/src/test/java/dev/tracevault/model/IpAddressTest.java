package dev.tracevault.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IpAddressTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 192.0.2.1",
        "010.000.100.255, 10.0.100.255",
        "2001:0DB8:0:0:0:0:2:1, 2001:db8::2:1",
        "2001:db8::1:1:1:1:1, 2001:db8:0:1:1:1:1:1",
        "2001:0:0:1:0:0:0:1, 2001:0:0:1::1",
        "2001:db8:0:0:1:0:0:1, 2001:db8::1:0:0:1",
        "::, ::",
        "0::1, ::1",
        "fe80::0, fe80::",
        "::ffff:c000:201, ::ffff:192.0.2.1",
        "64:ff9b::192.0.2.1, 64:ff9b::c000:201"
    })
    void writesCanonicalText(String written, String canonical) {
        assertThat(IpAddress.parse(written).orElseThrow()).hasToString(canonical);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "localhost",
                "1.2.3",
                "1.2.3.4.5",
                "1.2.3.256",
                "1.2.3.4 ",
                "1..2.3",
                ":",
                ":::",
                "1::2::3",
                "1:2:3:4:5:6:7",
                "1:2:3:4:5:6:7:8:9",
                "1:2:3:4::5:6:7:8",
                "12345::",
                "1.2.3.4::",
                "g::"
            })
    void refusesWhatIsNoAddress(String text) {
        assertThat(IpAddress.parse(text)).isEmpty();
    }

    @Test
    void theJdkReadsBackWhatIsWritten() throws UnknownHostException {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            ByteBuffer bytes = ByteBuffer.allocate(16);
            while (bytes.hasRemaining()) {
                bytes.putShort((short) (random.nextBoolean() ? 0 : random.nextInt(0xFFFF) >> random.nextInt(16)));
            }
            IpAddress address = new IpAddress(true, bytes.getLong(0), bytes.getLong(8));
            assertThat(InetAddress.getAllByName("[" + address + "]")[0].getAddress())
                    .isEqualTo(bytes.array());
            assertThat(IpAddress.parse(address.toString())).contains(address);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.129, 25, 192.0.2.128",
        "192.0.2.129, 0, 0.0.0.0",
        "192.0.2.129, 32, 192.0.2.129",
        "2001:db8:1:2::9, 48, 2001:db8:1::",
        "2001:db8:1:2::9, 64, 2001:db8:1:2::",
        "2001:db8::1ff, 120, 2001:db8::100",
        "2001:db8::1, 0, ::"
    })
    void clearsHostBits(String address, int prefixLength, String network) {
        assertThat(IpAddress.parse(address).orElseThrow().network(prefixLength)).hasToString(network);
    }
}
