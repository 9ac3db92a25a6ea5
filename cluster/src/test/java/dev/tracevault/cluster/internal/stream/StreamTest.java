package dev.tracevault.cluster.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cluster.internal.trial.Trial;
import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StreamTest {
    @TempDir
    Path folder;

    @Test
    void bashScriptsAgreeWithTheReportLocally() throws Exception {
        Trial product = new Trial(folder);
        List<String> expected = writeLogsAndReport(product);

        countFailures(product, "logs", "out").expect(0);

        assertThat(Outside.run("sh", "-c", "cat \"$0\"/out/part-*", folder.toString()))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(countFailures(product, "logs", "out").expect(1).err()).contains("out exists");
        assertThat(product.run("stream", "-input", "logs", "-output", "failed", "-mapper", "false")
                        .expect(1)
                        .err())
                .contains("did not exit with 0");

        Path sealed = folder.resolve("logs/b.log.sealed");
        byte[] bytes = Files.readAllBytes(sealed);
        bytes[bytes.length / 2] ^= 1;
        Files.write(sealed, bytes);
        assertThat(countFailures(product, "logs", "damaged").expect(1).err()).contains("cannot read", "b.log.sealed");
        assertThat(folder.resolve("damaged/part-00000")).doesNotExist();

        product.environment()
                .put("TRACEVAULT_KEYSTORE", folder.resolve("another").toString());
        assertThat(countFailures(product, "logs", "keyless").expect(1).err())
                .contains("b.log.sealed")
                .doesNotContain("Running");
    }

    @Test
    void bashScriptsAgreeWithTheReportOnYarn() throws Exception {
        // Keep the containers' files, so that the test can search them.
        try (Trial trial = Trial.up(folder, "--block-size=128k", "-Dyarn.nodemanager.delete.debug-delay-sec=600")) {
            List<String> expected = writeLogsAndReport(trial);
            trial.run("cluster", "fs", "-put", "logs", "logs").expect(0);

            assertThat(countFailures(trial, "logs", "out").expect(0).err()).contains("on YARN");

            assertThat(trial.run("cluster", "fs", "-cat", "out/part-*").out().lines())
                    .containsExactlyInAnyOrderElementsOf(expected);
            String node = trial.stateFolder().resolve("nodemanager-1").toString();
            assertThat(Outside.run("find", node, "-name", "file.out")).isNotEmpty();
            assertThat(Outside.succeeds("grep", "-rqF", "employee1", node)).isFalse();
        }
    }

    /** One plain log and one sealed. Returns each user's failures, as the report counts them. */
    private List<String> writeLogsAndReport(Trial product) throws Exception {
        Random random = new Random(7);
        for (String host : List.of("a", "b")) {
            StringBuilder log = new StringBuilder();
            for (int second = 0; second < 1500; second++) {
                log.append(String.format(
                        Locale.ROOT,
                        "2026-01-01T00:%02d:%02d+00:00 %s sshd[%d]: %s password for employee%d from 192.0.2.%d port %d ssh2\n",
                        second / 60,
                        second % 60,
                        host,
                        100 + second,
                        random.nextInt(4) == 0 ? "Accepted" : "Failed",
                        random.nextInt(12),
                        1 + random.nextInt(200),
                        1024 + second));
            }
            Files.writeString(folder.resolve(host + ".log"), log);
        }
        product.run("ingest", "a.log", "b.log").expect(0);
        Files.move(
                folder.resolve("a.log"),
                Files.createDirectory(folder.resolve("logs")).resolve("a.log"));
        product.run("seal", "b.log", "logs/b.log.sealed").expect(0);
        List<String> rows =
                product.run("report", "login-failures", "--format", "tsv").rows();
        assertThat(rows).hasSize(12);
        return rows.stream()
                .map(row -> row.split("\t", -1))
                .map(cells -> cells[0] + "\t" + cells[2])
                .toList();
    }

    private static Trial.Outcome countFailures(Trial product, String input, String output) throws Exception {
        Path examples = Outside.projectRoot().resolve("docs/examples");
        return product.run(
                "stream",
                "-D",
                "mapreduce.job.maps=1",
                "-input",
                input,
                "-output",
                output,
                "-mapper",
                "failures-map.sh",
                "-combiner",
                "sum-reduce.sh",
                "-reducer",
                "bash sum-reduce.sh",
                "-file",
                examples.resolve("failures-map.sh").toString(),
                "-file",
                examples.resolve("sum-reduce.sh").toString(),
                "-numReduceTasks",
                "2");
    }
}
