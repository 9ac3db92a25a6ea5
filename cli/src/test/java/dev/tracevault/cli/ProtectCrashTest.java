package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Outside;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A {@code protect} that is killed at any point, while queries run, loses nothing and is finished by the next. */
@Tag("slow")
class ProtectCrashTest {
    private static final int KILLED = 128 + 9;
    private static final int KILLS = 6;
    private static final String DIGEST =
            "SELECT (SELECT sum(hash(p)) FROM packets p), (SELECT sum(hash(traffic)) FROM traffic), (SELECT sum(hash(auth)) FROM auth)";

    @TempDir
    Path folder;

    @Test
    void everyQueryGetsEveryRowWheneverItIsKilled() throws Exception {
        Processes shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        Incident.writeTo(folder);
        shell.run("tracevault ingest --packets --sensor gate demo-*.{pcap,ipfix,log}")
                .expect(0);
        List<String> digest = run("sql", "--format=tsv", DIGEST).rows();
        long startNanos = System.nanoTime();
        shell.run(protect(0)).expect(0);
        long protectNanos = System.nanoTime() - startNanos;

        List<Integer> statuses = new ArrayList<>();
        for (int kill = 1; kill <= KILLS; kill++) {
            Process process = shell.start("exec " + protect(kill)).process();
            CompletableFuture.delayedExecutor(protectNanos / 2 + protectNanos * kill / KILLS, TimeUnit.NANOSECONDS)
                    .execute(process::destroyForcibly);
            while (process.isAlive()) {
                assertThat(run("sql", "--format=tsv", DIGEST).rows()).isEqualTo(digest);
            }
            statuses.add(process.waitFor());
            assertThat(run("sql", "--format=tsv", DIGEST).rows()).isEqualTo(digest);

            run("protect").expect(0);
            assertThat(run("status").expect(0).err()).doesNotContain("protect");
            assertThat(folder.resolve("vault/_staging")).isEmptyDirectory();
            run("verify").expect(0);
        }
        assertThat(statuses).contains(KILLED);
    }

    private static String protect(int round) {
        return "tracevault protect --encrypt addresses=round" + round;
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
