package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Five peers, each a process of its own. */
@Tag("slow")
class PeerProcessesTest {
    private static final String QUERY =
            "SELECT I.fingerprint, count(*) * sum(R.weight) AS wcnt FROM intrusions I, reputation R"
                    + " WHERE R.address = I.address GROUP BY I.fingerprint HAVING wcnt > 1.5 ORDER BY 1";
    private static final List<String> INTRUSIONS = List.of("1,F1", "2,F1", "3,F2", "1,F2", "3,F1");
    private static final List<String> REPUTATION = List.of("3,0.2", "1,0.8", "9,0.1", "2,0.5", "8,0.1");

    @TempDir
    Path folder;

    private final List<Processes.Running> peers = new ArrayList<>();
    private Processes shell;
    private String landmark;

    @AfterEach
    void killAll() {
        peers.forEach(peer -> peer.process().destroyForcibly().onExit().join());
    }

    @Test
    void theyAnswerThroughAKillAndACutOff() throws Exception {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        run("peer", "init", folder + "/ca").expect(0);
        for (int site = 0; site < 5; site++) {
            start(site);
        }
        for (String strategy : List.of("auto", "hash", "fetch")) {
            assertThat(ask(QUERY, "--strategy", strategy).rows()).containsExactly("F1\t4.5", "F2\t2.0");
        }

        CompletableFuture<Outcome> during = CompletableFuture.supplyAsync(() -> ask("SELECT count(*) FROM slow"));
        RunningServer.await(
                () -> Files.readString(peers.get(4).err()).contains("reads slow"), () -> "the query never came");
        peers.get(4).process().destroyForcibly();
        assertThat(during.get().expect(3).err()).contains("PARTIAL answer, from 4 sites: s0, s1, s2, s3");
        awaitSites(4, "s4");
        assertThat(ask(QUERY).expect(3).out()).endsWith("F1\t2.6\nF2\t2.0\n");
        run("peer", "revoke", folder + "/ca", "s4", "--via", landmark).expect(0);
        assertThat(ask(QUERY).rows()).containsExactly("F1\t2.6", "F2\t2.0");

        // While the peer is paused, its neighbours count it as failed and take its zone. It counts them as failed when
        // it resumes.
        signal("STOP", 3);
        awaitSites(3, "s3");
        signal("CONT", 3);
        awaitSites(4);
        assertThat(ask(QUERY).rows()).containsExactly("F1\t2.6", "F2\t2.0");

        peers.get(2).process().destroy();
        peers.get(2).finish().expect(0);
        assertThat(ask("SELECT site FROM sites ORDER BY 1").rows()).containsExactly("s0", "s1", "s3");
    }

    private void start(int site) throws Exception {
        String vault = "--vault=" + folder.resolve("v" + site);
        run("peer", "invite", folder + "/ca", "s" + site, "--out", folder + "/s" + site)
                .expect(0);
        run(
                        "ingest",
                        vault,
                        "--table=intrusions",
                        Files.writeString(
                                        folder.resolve("i.csv"), "address,fingerprint\n" + INTRUSIONS.get(site) + "\n")
                                .toString())
                .expect(0);
        run(
                        "ingest",
                        vault,
                        "--table=reputation",
                        Files.writeString(folder.resolve("r.csv"), "address,weight\n" + REPUTATION.get(site) + "\n")
                                .toString())
                .expect(0);
        Processes.Running peer = shell.start(
                "exec tracevault peer run " + vault + " --identity s" + site + " --listen 0 --failure-timeout 6s"
                        + " --share intrusions,reputation --publish reputation:address --view 'slow=FROM range("
                        + (site == 4 ? Long.MAX_VALUE : 1) + ")'"
                        + (site == 0 ? "" : " --join " + landmark));
        peers.add(peer);
        RunningServer.await(
                () -> Files.readString(peer.err()).contains("listening")
                        || !peer.process().isAlive(),
                () -> "it never listened");
        assertThat(peer.err()).content().contains("listening");
        landmark = site == 0
                ? Files.readString(peer.err())
                        .replaceFirst("(?s).*listening on ", "")
                        .strip()
                : landmark;
    }

    private void signal(String name, int site) throws Exception {
        shell.run("kill -" + name + " " + peers.get(site).process().pid()).expect(0);
    }

    /** Checks twice, some time apart, because the zones may move between peers once more. */
    private void awaitSites(int count, String... missing) throws Exception {
        Callable<Boolean> isWhole = () -> {
            Outcome sites = ask("SELECT site FROM sites", "--timeout=2s");
            List<String> problems =
                    sites.err().lines().skip(1).map(String::strip).toList();
            return sites.status() == (missing.length == 0 ? 0 : 3)
                    && sites.out().lines().count() == 1 + count
                    && problems.equals(Stream.of(missing)
                            .map(site -> site + " is missing: it has neither left nor been revoked")
                            .toList());
        };
        RunningServer.await(
                () -> isWhole.call() && !peers.get(0).process().waitFor(4, TimeUnit.SECONDS) && isWhole.call(),
                () -> ask("SELECT site FROM sites").toString());
    }

    private Outcome ask(String query, String... options) {
        return run(Stream.concat(
                        Stream.of(
                                "sql",
                                "--federated",
                                "--identity",
                                folder + "/s0",
                                "--via",
                                landmark,
                                "--format=tsv",
                                query),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("none"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
