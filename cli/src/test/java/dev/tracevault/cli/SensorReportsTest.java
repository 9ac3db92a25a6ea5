package dev.tracevault.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reports and rules over the logs of sensors, firewalls and web servers. */
class SensorReportsTest {
    /** 2025-03-09T08:00:00Z. */
    private static final long START = 1_741_507_200;

    private static final String CONN = """
            #separator \\x09
            #path\tconn
            #fields\tts\tuid\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tduration\tconn_state\thistory\t\
            orig_pkts\torig_ip_bytes\tresp_pkts\tresp_ip_bytes
            """;

    /** Two hours at 100 bytes a second. */
    private static final String DOWNLOAD =
            connection(0, "192.0.2.1 40000 198.51.100.1 443 tcp 7200 SF ShADadFf 10 72000 20 648000");

    @TempDir
    Path folder;

    @Test
    void aLongConnectionIsSpreadEvenlyWithoutANote() throws IOException {
        run("ingest", write("conn.log", CONN + DOWNLOAD)).expect(0);

        assertThat(columns(2, "report", "traffic", "--window", "1h"))
                .containsExactly("2025-03-09T08:00:00Z 360000", "2025-03-09T09:00:00Z 360000");
        for (String report : List.of("summary", "tcp")) {
            assertThat(run("report", report, "--from", "2025-03-09T08:30:10Z")
                            .expect(0)
                            .err())
                    .doesNotContain("estimates");
        }
        assertThat(columns(2, "report", "summary", "--from", "2025-03-09T08:30:10Z", "--to", "2025-03-09T08:30:40Z"))
                .contains("all 3000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatZeekAndSuricataBothLoggedIsTrafficOnce(boolean inOneIngest) throws IOException {
        String zeek = write("logs/conn.log", CONN + DOWNLOAD);
        write("logs/eve.json", """
                {"timestamp":"2025-03-09T10:01:00.000000+0000","flow_id":7,"event_type":"flow","src_ip":"192.0.2.1",\
                "src_port":40000,"dest_ip":"198.51.100.1","dest_port":443,"proto":"TCP","flow":{"pkts_toserver":9,\
                "pkts_toclient":19,"bytes_toserver":70000,"bytes_toclient":600000,\
                "start":"2025-03-09T08:00:00.000000+0000","end":"2025-03-09T10:00:00.000000+0000"}}
                """);
        if (!inOneIngest) {
            run("ingest", "--sensor", "tap", zeek).expect(0);
            assertThat(run("report", "tcp").err()).doesNotContain("count once for each");
        }
        run("ingest", "--sensor", "tap", folder.resolve("logs").toString()).expect(0);

        assertThat(columns(2, "sql", "SELECT sum(bytes), min(logged_by) FROM traffic"))
                .containsExactly("720000 zeek");
        assertThat(run("report", "tcp", "--sensor", "tap").err())
                .contains("count once for each")
                .doesNotContain("Several sensors");
    }

    @Test
    void rulesFindAScanAndABeaconButNotAFirewallsAllowedConnections() throws IOException {
        String scan =
                lines(60, n -> connection(n, "203.0.113.7 50000 192.0.2.2 " + (n + 1) + " tcp - REJ Sr 1 44 1 40"));
        String beacon = lines(
                12,
                n -> connection(
                        60 * n, "192.0.2.3 " + (40_000 + n) + " 198.51.100.9 443 tcp 0.5 SF ShADadFf 6 700 5 900"));
        String packet =
                "2025-03-09T08:00:01Z gate kernel: [UFW %s] IN=eth0 OUT=eth1 SRC=%s DST=198.51.100.%s LEN=60 PROTO=TCP SPT=50000 DPT=443 SYN URGP=0\n";
        write("logs/conn.log", CONN + scan + beacon);
        write(
                "logs/ufw.log",
                lines(
                        60,
                        n -> packet.formatted("ALLOW", "192.0.2.4", n) + packet.formatted("BLOCK", "203.0.113.8", n)));
        run("ingest", folder.resolve("logs").toString()).expect(0);

        assertThat(String.join(
                        "\n",
                        run("detect", "port-scan", "beacon", "--format", "tsv").rows()))
                .hasLineCount(3)
                .contains("203.0.113.7\t192.0.2.2", "203.0.113.8\tTCP/443", "192.0.2.3\t198.51.100.9:443");
    }

    @Test
    void aWebServersLogCountsEachRequestThoughTheyAreIdentical() throws IOException {
        String request =
                "example.com:443 203.0.113.7 - - [09/Mar/2025:08:00:01 +0000] \"GET /a HTTP/1.1\" 200 100 \"-\" \"curl\"\n";
        String log = write("access.log", request + request);
        run("ingest", log).expect(0);
        Files.writeString(
                Path.of(log), request + request.substring(request.indexOf(' ') + 1), StandardOpenOption.APPEND);
        run("ingest", log).expect(0);

        assertThat(columns(4, "report", "websites")).containsExactly("example.com 1 3 300", " 1 1 100");
        assertThat(columns(5, "report", "pages")).containsExactly("1 3 3 300 https://example.com/a", "1 1 1 100 /a");
    }

    private static String connection(int second, String fields) {
        return ((START + second) + " C" + Integer.toHexString(fields.hashCode()) + " " + fields + "\n")
                .replace(' ', '\t');
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(joining());
    }

    /** The first columns of each row of a command's result. */
    private List<String> columns(int count, String... arguments) {
        return run(Stream.concat(Stream.of(arguments), Stream.of("--format", "tsv"))
                        .toArray(String[]::new))
                .rows()
                .stream()
                .map(row -> Stream.of(row.split("\t", -1)).limit(count).collect(joining(" ")))
                .toList();
    }

    private String write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve("logs"));
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keys/keystore.json"), new byte[0], arguments);
    }
}
