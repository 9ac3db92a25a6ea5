package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTest {
    @TempDir
    Path folder;

    @Test
    void printsEachTableAndDayWithoutAKey() throws IOException {
        byte[] capture = new Recording()
                .ip(0, Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(1, 2, new byte[0])))
                .pcap();
        Outcome.of(folder.resolve("v"), folder.resolve("keys"), capture, "ingest", "-")
                .expect(0);

        assertThat(run("catalog", "--database", "Site", "--mask-missing")
                        .expect(0)
                        .out())
                .contains(
                        "CREATE EXTERNAL TABLE IF NOT EXISTS `site`.`auth` (",
                        "LOCATION 'file:" + folder + "/v/tables/flows'",
                        "'orc.key.provider' = 'tracevault-masked:file:" + folder + "/v'",
                        "ALTER TABLE `site`.`flows` ADD IF NOT EXISTS\n  PARTITION (`day` = '2026-01-01');")
                .doesNotContain("ALTER TABLE `site`.`auth`");
    }

    @Test
    void refusesBadNames() {
        assertThat(run("catalog", "--database", "a.b").expect(2).err()).contains("letters, digits");
        assertThat(run("catalog", "--metastore", "localhost:9083").expect(2).err())
                .contains("thrift://");
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("v"), folder.resolve("no-keys"), new byte[0], arguments);
    }
}
