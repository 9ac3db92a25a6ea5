package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.OfficeCapture;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An ingest that is killed, raced or short of disk leaves the vault as it was, or with the whole commit. */
@Tag("slow")
class CrashTest {
    private static final int KILLED = 128 + 9;
    private static final int KILLS = 12;
    private static final String TOTALS = "SELECT (SELECT count(*) FROM sources), (SELECT count(src_ip) FROM packets),"
            + " (SELECT sum(bytes) FROM flows), (SELECT count(client_ip) FROM connections)";

    @TempDir
    Path folder;

    private Processes shell;
    private List<String> withFirst;
    private List<String> withBoth;
    private long secondIngestNanos;

    @BeforeEach
    void ingestUndisturbed() throws Exception {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        OfficeCapture.write(folder.resolve("first.pcap"));
        shell.run(Outside.program("editcap") + " -t 86400 first.pcap second.pcap")
                .expect(0);

        shell.run(ingest("first") + " && cp -R vault vault-with-first").expect(0);
        withFirst = shell.query(TOTALS);
        long startNanos = System.nanoTime();
        shell.run(ingest("second")).expect(0);
        secondIngestNanos = System.nanoTime() - startNanos;
        withBoth = shell.query(TOTALS);
        assertThat(withBoth).isNotEqualTo(withFirst);
        forgetSecond();
    }

    @Test
    void killedIngestIsFinishedByRunningItAgain() throws Exception {
        List<Integer> statuses = new ArrayList<>();
        for (int kill = 1; kill <= KILLS; kill++) {
            Process process = shell.start("exec " + ingest("second")).process();
            // Spread over the later part of a run, where it writes.
            process.waitFor(secondIngestNanos / 3 + secondIngestNanos * 2 / 3 * kill / KILLS, TimeUnit.NANOSECONDS);
            statuses.add(process.destroyForcibly().waitFor());

            assertThat(shell.query(TOTALS)).isIn(withFirst, withBoth);
            shell.run(ingest("second")).expect(0);
            assertThat(shell.query(TOTALS)).isEqualTo(withBoth);
            forgetSecond();
        }
        assertThat(statuses).contains(KILLED);
    }

    @Test
    void ingestsAtOnceAllLandInANewVaultAndNoInputTwice() throws Exception {
        shell.run("rm -r vault keystore*").expect(0);
        var running =
                List.of(shell.start(ingest("first")), shell.start(ingest("second")), shell.start(ingest("second")));
        for (Processes.Running ingest : running) {
            ingest.finish().expect(0);
        }
        assertThat(shell.query(TOTALS)).isEqualTo(withBoth);
    }

    @Test
    void failedWriteCommitsNothing() throws Exception {
        Outcome outcome = shell.run("ulimit -f 16; " + ingest("second")).expect(1);
        assertThat(outcome.err()).contains("File too large").doesNotContain("unexpected", ".java:");
        assertThat(shell.query(TOTALS)).isEqualTo(withFirst);

        shell.run(ingest("second")).expect(0);
        assertThat(shell.query(TOTALS)).isEqualTo(withBoth);
    }

    private static String ingest(String name) {
        return "tracevault ingest --packets " + name + ".pcap";
    }

    private void forgetSecond() throws IOException, InterruptedException {
        shell.run("rm -r vault keystore.pins/head-* && cp -R vault-with-first vault")
                .expect(0);
    }
}
