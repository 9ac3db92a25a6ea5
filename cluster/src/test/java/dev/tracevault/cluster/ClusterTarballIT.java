package dev.tracevault.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Tarball;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ClusterTarballIT {
    @Test
    void answersAlikeOnBothEngines(@TempDir Path folder) throws Exception {
        Tarball tarball = new Tarball(folder);
        tarball.run(0, "./tracevault demo --vault vault");
        String query = "SPARK_LOCAL_IP=127.0.0.1 ./tracevault report top --format tsv";

        assertThat(tarball.run(0, query + " --engine spark"))
                .hasLineCount(12)
                .contains("Only the first 10 rows")
                .isEqualTo(tarball.run(0, query));
    }
}
