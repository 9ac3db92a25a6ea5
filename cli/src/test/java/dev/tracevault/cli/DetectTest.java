package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import com.sun.net.httpserver.HttpServer;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DetectTest {
    private static final String RULE = """
            -- description: Someone logs in as root
            -- severity: high
            -- technique: T1078
            -- parameter: least count = 1: Attempts

            SELECT src_ip AS subject, ts, attempts FROM auth WHERE user_name = 'root' AND attempts >= ${least};
            """;

    @TempDir
    Path folder;

    @Test
    void aRealLogNamesItsWorstAddress() {
        run(
                "ingest",
                "--year=2017",
                Outside.corpus("auth").resolve("OpenSSH_2k.log").toString());

        assertThat(run("detect", "brute-force", "--format=tsv").rows())
                .anyMatch(row -> row.contains("\t183.62.140.253\t"));
        assertThat(run("detect", "--format=tsv", "--ignore", "183.62.0.0/16").rows())
                .isNotEmpty()
                .noneMatch(row -> row.contains("183.62.140."));
    }

    @Test
    void ordinaryBrowsingRaisesNothingOfHighSeverity() throws IOException {
        try (Stream<Path> captures = Files.list(Outside.corpus("captures"))) {
            run(Stream.concat(
                            Stream.of("ingest"), captures.map(Path::toString).filter(name -> name.contains("/mixed-")))
                    .toArray(String[]::new));
        }

        assertThat(Long.parseLong(run("sql", "--format=tsv", "SELECT count(*) FROM connections")
                        .rows()
                        .get(0)))
                .isGreaterThan(500);
        run("detect", "--fail-on", "high").expect(0);
    }

    @Test
    void aUsersRuleHasThresholdsEvidenceAndAnExitStatus() throws IOException {
        run(
                        "ingest",
                        Files.writeString(folder.resolve("auth.log"), AuthLines.failedLogin("root"))
                                .toString())
                .expect(0);
        Path rules = Files.createDirectory(folder.resolve("rules"));
        Files.writeString(
                rules.resolve("Root.SQL"),
                "\uFEFF" + RULE.replace("severity: high", "Severity:HIGH").replace("\n", "\r\n"));
        String option = "--rules=" + rules;

        Map<String, Object> finding =
                JSON.std.mapFrom(run("detect", option, "--fail-on=high", "--format=json", "--store")
                        .expect(4)
                        .out());
        assertThat(finding)
                .containsEntry("rule", "root")
                .containsEntry("subject", "192.0.2.7")
                .containsEntry("technique", "T1078");
        assertThat(run("sql", "--format=tsv", (String) finding.get("evidence")).rows())
                .hasSize(1);
        assertThat(run("detect", option, "--fail-on=critical", "--store")
                        .expect(0)
                        .err())
                .contains("1 finding, 0 of them new");
        run("detect", option, "--fail-on=low", "--set", "root.least=2").expect(0);
        assertThat(run("detect", option, "--set", "root.least=1 OR true")
                        .expect(2)
                        .err())
                .contains("root.least must be a whole number");

        Files.writeString(rules.resolve("bad.sql"), RULE.replace("${least}", "${most}"));
        assertThat(run("detect", option).expect(1).err()).contains("bad.sql", "${most}");
    }

    @Test
    void aUsersRuleMayOfferChoices() throws IOException {
        run(
                        "ingest",
                        Files.writeString(folder.resolve("auth.log"), AuthLines.failedLogin("root"))
                                .toString())
                .expect(0);
        Path rules = Files.createDirectory(folder.resolve("rules"));
        Files.writeString(rules.resolve("who.sql"), """
                -- description: Someone tries one account
                -- parameter: account choice = root: Which one
                --   root: 'root'
                --   admin: 'admin'
                -- severity: high

                SELECT src_ip AS subject, ts FROM auth WHERE user_name = ${account}
                """);

        run("detect", "who", "--rules=" + rules, "--fail-on=high").expect(4);
        run("detect", "who", "--rules=" + rules, "--fail-on=high", "--set", "who.account=admin")
                .expect(0);
    }

    @Test
    void theCollectorStoresAFindingOnceAndPostsItUntilThatWorks() throws Exception {
        List<String> posts = new CopyOnWriteArrayList<>();
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(posts.size() == 1 ? 500 : 204, -1);
            exchange.close();
        });
        hook.start();
        String url = "http://127.0.0.1:" + hook.getAddress().getPort() + "/secret";
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--syslog=0", "--roll=1s", "--webhook", url)) {
            for (int attempt = 1; attempt <= 7; attempt++) {
                collector.send(
                        "syslog on udp", AuthLines.failedLogin("u" + attempt).getBytes(UTF_8));
                if (attempt == 3 || attempt == 5) {
                    collector.awaitRows("SELECT count(*) FROM auth", Integer.toString(attempt));
                }
            }
            collector.awaitMessage("Posting to the webhook works again");
            collector.stop();

            assertThat(collector.sql("SELECT rule, subject, numbers FROM findings"))
                    .containsExactly("brute-force\t192.0.2.7\t{\"failures\":7,\"peak_failures\":7}");
            assertThat(posts).hasSize(2).allMatch(post -> post.contains("\"subject\":\"192.0.2.7\""));
            assertThat(collector.messages()).doesNotContain("secret", "192.0.2.7");
        } finally {
            hook.stop(0);
        }
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
