package dev.tracevault.collector.erasure.match;

import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.join;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdentifierTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.0.0.1      | true  | 10.0.0.1
            10.0.0.1      | true  | 192.0.2.1,10.0.0.1,192.0.2.2
            10.0.0.1      | true  | from 10.0.0.1:22.
            10.0.0.1      | true  | 10.0.0.1.443
            10.0.0.1      | true  | 010.000.000.001
            10.0.0.1      | true  | ::ffff:10.0.0.1
            10.0.0.1      | true  | [::FFFF:a00:1]:22
            10.0.0.1      | true  | 1.0.0.10.in-addr.arpa
            10.0.0.1      | true  | 1.0.0.10.zen.example.org
            10.0.0.1      | true  | ec2-10-0-0-1.example.com
            10.0.0.1      | true  | 2026-01-01-10.0.0.1.pcap
            10.0.0.1      | true  | /?a=10%2E0%2e0%2E1
            10.0.0.1      | true  | /?a=host%2010.0.0.1
            10.0.0.1      | true  | /?a=host%252010.0.0.1
            10.0.0.1      | true  | line#01210.0.0.1
            10.0.0.1      | false | 10.0.0.11
            10.0.0.1      | false | 110.0.0.1
            10.0.0.1      | false | 10.0.0.1000
            10.0.0.1      | false | 10.0-0.1
            10.0.0.1      | false | 10.0.0.0/24
            10.0.0.1      | false | 1.0.0.10
            10.0.0.1      | false | 10.0.0.1.in-addr.arpa
            10.0.0.1      | false | ::a00:1
            ::ffff:a00:1  | true  | 10.0.0.1
            10.0.0.0/8    | true  | rhost=10.200.3.4
            10.0.0.0/8    | true  | 4.3.200.10.IN-ADDR.ARPA
            10.0.0.0/8    | false | 2026-10-01-12-30-45
            10.0.0.0/8    | false | 1.3.6.1.10.2.3.4
            10.0.0.0/8    | false | 192.0.2.10.443
            2001:db8::1   | true  | 2001:0DB8:0:0:0:0:0:0001
            2001:db8::1   | true  | 2001:db8:0::0:1%eth0
            2001:db8::1   | true  | 2001:db8::0.0.0.1
            2001:db8::1   | true  | http://[2001:db8::1]:80/
            2001:db8::1   | true  | /?a=%5B2001%3Adb8%3A%3A1%5D
            2001:db8::1   | true  | src:2001:db8::1:54321
            2001:db8::1   | true  | 2001:db8:0:0:0:0:0:1:443
            2001:db8::1   | true  | from 2001:db8::1: 11: Bye
            2001:db8::1   | true  | 2001:db8::1:error
            2001:db8::1   | true  | 2001:db8::1.443
            2001:db8::1   | true  | 1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa
            2001:db8::1   | false | 2001:db8::11
            2001:db8::1   | false | 2001:db8::1:2
            2001:db8::1   | false | 1:2001:db8::1
            2001:db8::/32 | true  | 2001:db8:ffff::
            2001:db8::/32 | false | 2001:db8:12:30
            """)
    void findsAnAddressInAnySpellingAndNoOther(String subnet, boolean isQuoted, String text) {
        assertThat(host(subnet).isQuotedIn(text)).isEqualTo(isQuoted);
    }

    @Test
    void findsRandomAddressesExactlyInTheirSubnets() {
        Random random = new Random(18);
        for (int round = 0; round < 5000; round++) {
            boolean ipv6 = random.nextBoolean();
            // Most groups are zero, so that "::" falls everywhere.
            long someBits = random.nextLong();
            long mask = someBits & random.nextLong() & 0x0003_0003_0003_0003L;
            IpAddress one =
                    new IpAddress(ipv6, ipv6 ? mask : 0, ipv6 ? Long.rotateLeft(mask, 16) : random.nextLong() >>> 32);
            IpAddress other = new IpAddress(ipv6, one.high(), one.low() ^ (1L << random.nextInt(32)));
            Subnet subnet = Subnet.around(one, one.bits() - random.nextInt(32));

            assertThat(new HostIdentifier(subnet).isQuotedIn("from " + other + " port 22"))
                    .as("%s in %s", other, subnet)
                    .isEqualTo(subnet.contains(other));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ann     | true  | ann
            ann     | true  | ANN@example.com
            ann     | true  | CORP\\Ann
            ann     | true  | /home/ann/report_ann.pdf
            ann     | true  | ann-laptop.example.com
            ann     | true  | /login?name%3Dann
            ann     | true  | /%61nn
            ann     | true  | {"sql": "WHERE\\nann"}
            ann     | true  | ‘ann’
            ann     | true  | ann-marie and ann
            ann     | false | joanna
            ann     | false | ann2
            ann     | false | anné
            ann     | false | /home/Ann-Marie.txt
            ann     | false | jo.ann@example.com
            émile   | true  | ÉMILE
            ann lee | true  | /?q=ann+lee
            0       | true  | invalid user 0 from
            0       | false | from 10.0.2.1 port 22
            ed      | false | from 2001:db8::ed port 22
            """)
    void findsANameAsAWordUnlessItIsAnotherUsers(String name, boolean isQuoted, String text) {
        assertThat(new UserIdentifier(name, List.of("ann", "ann-marie", "jo.ann@example.com")).isQuotedIn(text))
                .isEqualTo(isQuoted);
    }

    @Test
    void findsASubnetInTheAddressFieldsOfPacketsButNotInRandomPayloads() throws IOException {
        byte[] random = new byte[60_000];
        new Random(18).nextBytes(random);
        byte[] inner = Frames.ip("10.1.2.3", "192.0.2.9", 17, new byte[8]);
        byte[] arp = join(
                new byte[12],
                "0806 0001 0800 0604 0001",
                new byte[6],
                address("192.0.2.1"),
                new byte[6],
                address("10.1.2.3"));

        assertThat(search(host("10.0.0.0/8"), udp(random))).isEqualTo(Presence.ABSENT);
        assertThat(search(host("10.0.0.0/8"), new Recording().frame(0, arp).pcap()))
                .isEqualTo(Presence.CERTAIN);
        assertThat(search(
                        host("10.0.0.0/8"),
                        capture(Frames.ip("192.0.2.1", "192.0.2.2", 1, join("0303 0000 00000000", inner)))))
                .isEqualTo(Presence.CERTAIN);
        assertThat(search(
                        host("10.0.0.0/8"),
                        capture(Frames.ip(
                                "10.9.9.9", "192.0.2.2", 4, Frames.ip("192.0.2.3", "192.0.2.4", 17, new byte[8])))))
                .isEqualTo(Presence.CERTAIN);
        assertThat(search(host("10.1.2.3"), udp(join(random, address("10.1.2.3")))))
                .isEqualTo(Presence.POSSIBLE);
    }

    @Test
    void findsAUrlThatTwoSegmentsShare() throws IOException {
        Recording recording = new Recording();
        TcpScript script = TcpScript.toPort(recording, 80).handshake();
        script.client.send("GET /?host=10.1");
        script.client.send(".2.3 HTTP/1.1\r\nHost: example.com\r\n\r\n");

        assertThat(search(host("10.1.2.3"), recording.pcap())).isEqualTo(Presence.CERTAIN);
        assertThat(search(host("10.1.2.4"), recording.pcap())).isEqualTo(Presence.ABSENT);
    }

    @Test
    void findsAShortNameInPacketsOnlyWhereItIsUnlikelyToBeChance() throws IOException {
        Identifier ann = new UserIdentifier("ann", List.of());

        assertThat(search(ann, udp("USER ann\r\n".getBytes(UTF_8)))).isEqualTo(Presence.CERTAIN);
        assertThat(search(ann, udp(join("a1 1b 03", "ann".getBytes(UTF_8), "a2"))))
                .isEqualTo(Presence.POSSIBLE);
        assertThat(search(ann, udp("CORPANNPC".getBytes(UTF_16LE)))).isEqualTo(Presence.POSSIBLE);
        assertThat(search(ann, udp(join("91 f3", "ann".getBytes(UTF_8), "ff")))).isEqualTo(Presence.ABSENT);
    }

    @Test
    void searchesFlowExportsByTheirFields() throws IOException {
        // The record's packets and bytes, 2 and 256, spell 2.0.0.1 between them.
        byte[] export = Exports.v5(5000, 0, Exports.v5Record("192.0.2.77", 256, 1000, 2000));

        for (byte[] file : List.of(export, gzip(export), udp(export))) {
            assertThat(search(host("192.0.2.77"), file)).isEqualTo(Presence.CERTAIN);
            assertThat(search(host("2.0.0.1"), file)).isEqualTo(Presence.ABSENT);
        }
    }

    @Test
    void searchesTextWhereverItsChunksEnd() throws IOException {
        // The first chunk would end just after 10.0.0.1.
        byte[] log = ("x\n".repeat(((1 << 20) - 8) / 2) + "10.0.0.11\n").getBytes(UTF_8);

        assertThat(search(host("10.0.0.1"), log)).isEqualTo(Presence.ABSENT);
        assertThat(search(host("10.0.0.11"), gzip(log))).isEqualTo(Presence.CERTAIN);
        assertThat(search(host("10.0.0.1"), "from 10.0.0.1".getBytes(UTF_16))).isEqualTo(Presence.CERTAIN);
    }

    @Test
    void doesNotClearAFileThatCannotBeReadToItsEnd() throws IOException {
        byte[] log = gzip("a line\n".repeat(1000).getBytes(UTF_8));
        byte[] capture = udp("to 10.0.0.1 and more".getBytes(UTF_8));

        assertThat(search(host("10.0.0.1"), Arrays.copyOf(log, log.length - 12)))
                .isEqualTo(Presence.POSSIBLE);
        assertThat(search(host("10.0.0.1"), Arrays.copyOf(capture, capture.length - 3)))
                .isEqualTo(Presence.CERTAIN);
    }

    private Presence search(Identifier identifier, byte[] content) throws IOException {
        Path file = Files.write(folder.resolve("original"), content);
        return new OriginalSearch(identifier, () -> FileInput.contentOf(RandomInput.open(file), bytes -> {})).run();
    }

    private static Identifier host(String subnet) {
        return new HostIdentifier(Subnet.parse(subnet));
    }

    private static byte[] udp(byte[] payload) {
        return capture(Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(4000, 2055, payload)));
    }

    private static byte[] capture(byte[] packet) {
        return new Recording().ip(0, packet).pcap();
    }

    private static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(content);
        }
        return bytes.toByteArray();
    }
}
