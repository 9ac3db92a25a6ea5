package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real peers on loopback, on threads of this process. */
class PeersTest {
    @TempDir
    Path folder;

    private final Deque<RunningServer> servers = new ArrayDeque<>();
    private String via;

    @BeforeEach
    void foundAFederation() {
        run("peer", "init", folder + "/ca").expect(0);
        run("peer", "invite", folder + "/ca", "analyst", "--out", folder + "/analyst.id")
                .expect(0);
    }

    @AfterEach
    void stopAll() {
        servers.forEach(RunningServer::close);
    }

    @Test
    void theDemoAnswersPiersQuery() {
        Outcome demo = run("peer", "demo").expect(0);

        assertThat(demo.out()).containsPattern("F1 +4.5\nF2 +2.0\n$");
        assertThat(demo.err()).contains("Answered by 3 sites: lima, oslo, pune");
    }

    @Test
    void aSiteSharesOnlyWhatItNamesAndLogsWhatItIsAsked() throws Exception {
        RunningServer oslo = startSite("oslo", "--share", "auth(src_ip,user_name,ts,method)");
        startSite(
                "lima",
                "--share",
                "auth(src_ip,ts,method)",
                "--view",
                "tries=SELECT host, sum(attempts) AS n FROM auth GROUP BY host");
        startSite("pune");

        assertThat(ask("SELECT src_ip, method, count(*), max(ts) FROM auth WHERE ts > '2026-01-01' GROUP BY 1, 2")
                        .rows())
                .containsExactly("192.0.2.7\tpassword\t2\t2026-01-01T10:00:00Z");
        assertThat(ask("SELECT count(*) FROM auth", "--from=2026-01-02")
                        .expect(0)
                        .out())
                .isEqualTo("count(*)\n0\n");
        assertThat(ask("SELECT * FROM tries", "--from=2026-01-02").expect(3).err())
                .contains("does not share tries.ts");
        assertThat(ask("SELECT count(*) FROM auth WHERE src_ip IN ('192.0.2.7', '::1') AND method = 'password'")
                        .rows())
                .containsExactly("2");
        assertThat(ask("SELECT count(*) FROM auth WHERE in_subnet(src_ip, '10.0.0.0/8') OR method <> 'none'")
                        .rows())
                .containsExactly("2");
        assertThat(ask("SELECT * FROM tries").rows()).containsExactly("web\t1");
        assertThat(ask("SELECT message FROM auth").expect(1).err()).contains("'message' not found", "that sites share");
        assertThat(ask("SELECT count(*) FROM auth WHERE message LIKE 'F%'")
                        .expect(1)
                        .err())
                .contains("'message' not found");
        Outcome partial = ask("SELECT user_name FROM auth").expect(3);
        assertThat(partial.out()).isEqualTo("user_name\noslo\n");
        assertThat(partial.err()).contains("PARTIAL", "lima refused: it does not share auth.user_name");

        assertThat(oslo.sql("SELECT DISTINCT role, action FROM audit WHERE request LIKE '%Scan auth(user_name)%'"))
                .containsExactly("site analyst\tfederated");
        assertThat(run("peer", "status", "--identity", folder + "/analyst.id", "--via", via, "--format=tsv")
                        .rows())
                .hasSize(3);
    }

    @Test
    void aSiteSharesTotalsWithoutItsFlows() throws Exception {
        RunningServer oslo = startSite("oslo", "--share", "totals");
        String capture = Incident.writeTo(folder.resolve("demo")).capture().toString();
        Outcome.of(folder.resolve("oslo/vault"), folder.resolve("oslo/keystore"), new byte[0], "ingest", capture)
                .expect(0);

        assertThat(ask("SELECT sum(flows), sum(bytes) FROM totals").rows())
                .isEqualTo(oslo.sql("SELECT count(*), sum(bytes) FROM flows"));
    }

    @Test
    void pseudonymsJoinAcrossSitesThoughOnlyOneAsksForThem() throws Exception {
        startSite("oslo", "--share", "auth(src_ip,message)", "--pseudonyms");
        startSite("lima", "--view", "seen=SELECT src_ip AS address FROM auth");

        Outcome joined =
                ask("SELECT address, message FROM auth JOIN seen ON address = src_ip WHERE src_ip = '192.0.2.7'");
        assertThat(joined.rows())
                .singleElement()
                .asString()
                .matches("([\\d.]+)\tFailed password for oslo from \\1 port .*")
                .doesNotContain("192.0.2.7");
        assertThat(ask("SELECT count(*) FROM auth WHERE message LIKE '%192.0.2.%'")
                        .rows())
                .containsExactly("0");
    }

    @Test
    void aRevocationChangesEveryPseudonymAlike() throws Exception {
        startSite("oslo", "--share=auth(src_ip)", "--pseudonyms", "--publish=auth:src_ip");
        startSite("lima", "--view", "seen=SELECT src_ip AS address FROM auth");
        run("peer", "invite", folder + "/ca", "spy", "--out", folder + "/spy.id")
                .expect(0);
        String join = "SELECT address FROM seen JOIN auth ON address = src_ip WHERE src_ip = '192.0.2.7'";
        List<String> before = ask(join).rows();

        run("peer", "revoke", folder + "/ca", "spy", "--via", via).expect(0);
        List<String> after = ask(join).rows();
        startSite("pune", "--share=auth(src_ip)");

        assertThat(before).hasSize(1);
        assertThat(after).hasSize(1).isNotEqualTo(before);
        assertThat(ask("SELECT src_ip, count(*) FROM auth GROUP BY 1").rows()).containsExactly(after.get(0) + "\t2");
    }

    @Test
    void aSiteWithAnotherPseudonymKeyRefuses() throws Exception {
        startSite("oslo", "--share=auth(src_ip)", "--pseudonyms");
        RunningServer lima = startSite("lima", "--share=auth(src_ip)");
        lima.stop();
        Path identity = folder.resolve("lima.id");
        Files.writeString(
                identity,
                Files.readString(identity).replaceFirst("(\"pseudonymKey\"[ :]+\")[^=]+", "$1" + "A".repeat(43)));
        servers.push(new RunningServer(
                        folder.resolve("lima"),
                        "peer",
                        "run",
                        "--identity=" + identity,
                        "--listen=0",
                        "--join",
                        via,
                        "--share=auth(src_ip)")
                .awaitMessage("listening on"));

        Outcome partial = ask("SELECT src_ip, count(*) FROM auth GROUP BY 1").expect(3);

        assertThat(partial.out()).hasLineCount(2);
        assertThat(partial.err()).contains("lima refused: it has another key for pseudonyms");
    }

    @Test
    void strangersAndTheRevokedAreRefused() throws Exception {
        startSite("oslo");
        RunningServer lima = startSite("lima");
        run("peer", "init", folder + "/other").expect(0);
        run("peer", "invite", folder + "/other", "oslo", "--out", folder + "/stranger.id")
                .expect(0);
        assertThat(run("peer", "status", "--identity", folder + "/stranger.id", "--via", via)
                        .expect(1)
                        .err())
                .contains("not of one federation");
        assertThat(lima.run("peer", "run", "--identity", folder + "/stranger.id", "--listen=0", "--join", via)
                        .expect(1)
                        .err())
                .contains("not of one federation");

        run("peer", "revoke", folder + "/ca", "analyst", "--via", via).expect(0);
        lima.awaitMessage("An identity has been revoked");
        via = "127.0.0.1:" + lima.port("listening on");

        assertThat(ask("SELECT * FROM sites").expect(1).err()).contains("analyst has been revoked");
        assertThat(lima.run("peer", "run", "--identity", folder + "/analyst.id", "--listen=0", "--join", via)
                        .expect(1)
                        .err())
                .contains("revoked");
        assertThat(folder.resolve("lima.id.crl")).hasSameTextualContentAs(folder.resolve("ca/revoked.crl"));
    }

    @Test
    void aRestartedPeerMissesAMemberUntilThatIsRevoked() throws Exception {
        RunningServer oslo = startSite("oslo");
        RunningServer lima = startSite("lima");
        startSite("pune").stop();
        RunningServer.await(() -> ask("SELECT site FROM sites").status() == 0, oslo::messages);

        // lima stops while oslo is away, so oslo never hears of it.
        oslo.stop();
        lima.stop();
        RunningServer again = new RunningServer(
                folder.resolve("oslo"), "peer", "run", "--identity", folder + "/oslo.id", "--listen=0");
        servers.push(again);
        via = "127.0.0.1:" + again.port("listening on");
        assertThat(ask("SELECT site FROM sites").expect(3).err())
                .contains("PARTIAL answer, from 1 site: oslo", "lima is missing")
                .doesNotContain("pune");
        assertThat(run("peer", "status", "--identity", folder + "/analyst.id", "--via", via)
                        .expect(3)
                        .err())
                .contains("lima is missing");

        run("peer", "revoke", folder + "/ca", "lima", "--via", via).expect(0);
        assertThat(ask("SELECT site FROM sites").expect(0).rows()).containsExactly("oslo");
    }

    @Test
    void theDashboardsApiAsksTheFederationForAFullTokenOnly() throws Exception {
        startSite("oslo", "--share", "auth");
        RunningServer server = new RunningServer(
                folder.resolve("oslo"), "serve", "--listen=0", "--identity", folder + "/oslo.id", "--via", via);
        servers.push(server);
        List<String> answers = new ArrayList<>();
        for (String token : List.of(RunningServer.FULL_TOKEN, RunningServer.MASKED_TOKEN)) {
            answers.addAll(Outside.run(
                    "curl",
                    "-s",
                    "--noproxy",
                    "*",
                    "-H",
                    "Authorization: Bearer " + token,
                    "-d",
                    "{\"query\": \"SELECT user_name FROM auth\", \"federated\": true}",
                    "http://127.0.0.1:" + server.port("listening on") + "/api/sql"));
        }

        assertThat(answers.get(0)).contains("\"rows\":[[\"oslo\"]]", "\"sites\":[\"oslo\"]", "\"problems\":[]");
        assertThat(answers.get(1)).contains("need a full token");
    }

    private RunningServer startSite(String name, String... options) throws Exception {
        Path home = Files.createDirectory(folder.resolve(name));
        Outcome.of(
                        home.resolve("vault"),
                        home.resolve("keystore"),
                        AuthLines.failedLogin(name)
                                .replaceFirst("\\S+", "2026-01-01T10:00:00Z")
                                .getBytes(UTF_8),
                        "ingest",
                        "-")
                .expect(0);
        run("peer", "invite", folder + "/ca", name, "--out", home + ".id").expect(0);
        List<String> arguments = new ArrayList<>(List.of("peer", "run", "--identity", home + ".id", "--listen=0"));
        arguments.addAll(via == null ? List.of() : List.of("--join", via));
        arguments.addAll(List.of(options));
        RunningServer site = new RunningServer(home, arguments.toArray(String[]::new));
        servers.push(site);
        int port = site.port("listening on");
        via = via == null ? "127.0.0.1:" + port : via;
        return site;
    }

    private Outcome ask(String query, String... options) {
        return run(Stream.concat(
                        Stream.of(
                                "sql",
                                "--federated",
                                "--identity",
                                folder + "/analyst.id",
                                "--via",
                                via,
                                "--format=tsv",
                                query),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("none"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
