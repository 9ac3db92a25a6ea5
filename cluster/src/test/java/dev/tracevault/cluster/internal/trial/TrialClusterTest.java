package dev.tracevault.cluster.internal.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrialClusterTest {
    @TempDir
    Path folder;

    @Test
    @Tag("slow")
    void runsEncryptedSparkAndKeepsFilesOverARestart() throws Exception {
        Files.writeString(folder.resolve("a.txt"), "line\n".repeat(1000));
        try (Trial trial = Trial.up(folder, "--datanodes=2", "--nodemanagers=2", "--block-size=1k")) {
            assertThat(trial.run("cluster", "status").expect(0).out()).contains("2 DataNodes", "2 NodeManagers");
            trial.run("cluster", "fs", "-put", "a.txt", "a.txt").expect(0);
            assertThat(trial.run("cluster", "fs", "-stat", "%o %r", "a.txt").out())
                    .isEqualTo("1024 2\n");
            assertThat(trial.run("cluster", "fs", "-ls", "-h").out()).contains("4.9 K");
            assertThat(trial.run("cluster", "up", "--datanodes=3").expect(1).err())
                    .contains("other options");

            assertThat(trial.startJava(List.of(), List.of(), SparkProbe.class.getName(), "yarn")
                            .finish()
                            .expect(0)
                            .out())
                    .isEqualTo("lent=16 remote=true rpc=true io=true dumps=false sum=4950\n");
            assertThat(Outside.succeeds(
                            "grep", "-rqF", SparkProbe.LENT, trial.stateFolder().toString()))
                    .isFalse();

            trial.daemon("datanode-1").destroyForcibly();
            assertThat(trial.run("cluster", "status").expect(1).out()).containsPattern("datanode-1 +stopped");
            assertThat(trial.run("cluster", "down").expect(0).err()).contains("Stopped 5 daemons");
            String file = trial.hdfs("/user/" + System.getProperty("user.name") + "/a.txt");
            trial.run("cluster", "up", "--nodemanagers=1").expect(0);
            assertThat(trial.run("cluster", "fs", "-cat", file).out()).isEqualTo("line\n".repeat(1000));
        }
    }
}
