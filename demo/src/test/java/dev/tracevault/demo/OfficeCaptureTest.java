package dev.tracevault.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OfficeCaptureTest {
    @TempDir
    Path folder;

    private Path capture;

    @BeforeEach
    void writeCapture() throws IOException {
        capture = folder.resolve("office.pcap");
        OfficeCapture.write(capture);
    }

    @Test
    void isTheSameEveryTime() throws IOException {
        OfficeCapture.write(folder.resolve("again.pcap"));
        assertThat(Files.mismatch(capture, folder.resolve("again.pcap"))).isEqualTo(-1);
    }

    @Test
    void tsharkFindsNothingMalformedAndNoBadChecksum() throws Exception {
        String faults = "_ws.malformed || _ws.expert.severity == error || tcp.analysis.ack_lost_segment"
                + " || ip.checksum.status != 1 || tcp.checksum.status != 1 || udp.checksum.status != 1"
                + " || icmp.checksum.status != 1";
        assertThat(tshark(
                        "-Y",
                        faults,
                        "-oip.check_checksum:TRUE",
                        "-otcp.check_checksum:TRUE",
                        "-oudp.check_checksum:TRUE"))
                .isEmpty();
    }

    @Test
    void tsharkSeesTheWholeStory() throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-Tfields", "-Eseparator=/s"));
        Stream.of(
                        "dns.qry.name",
                        "dns.aaaa",
                        "http.referer",
                        "http.response.code",
                        "tls.handshake.extensions_server_name",
                        "tls.handshake.extensions_alpn_str",
                        "_ws.expert.message",
                        "icmp.type")
                .forEach(field -> arguments.add("-e" + field));
        assertThat(tshark(arguments.toArray(String[]::new)).stream()
                        .map(String::strip)
                        .distinct())
                .contains("intarnet.example.com", "wiki.example.net 2001:db8:20::80", "8", "0")
                .anyMatch(line -> line.startsWith("http://news.example.org/"))
                .anyMatch(line -> line.startsWith("404"))
                .anyMatch(line -> line.startsWith("mail.example.com h2,http/1.1"))
                .anyMatch(line -> line.contains("retransmission"))
                .anyMatch(line -> line.contains("out-of-order"))
                .anyMatch(line -> line.contains("reset"));
    }

    private List<String> tshark(String... options) throws Exception {
        Stream<String> arguments = Stream.concat(Stream.of("-n", "-r", capture.toString()), Stream.of(options));
        return Outside.run("tshark", arguments.toArray(String[]::new));
    }
}
