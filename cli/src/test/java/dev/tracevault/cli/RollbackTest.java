package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A vault that has lost its newest commits. */
class RollbackTest {
    private static final String COUNT = "SELECT count(*) FROM auth";

    @TempDir
    Path folder;

    @BeforeEach
    void commitThreeTimes() throws Exception {
        ingest("owner", 1);
        ingest("owner", 2);
        Outside.run("cp", "-r", folder + "/vault", folder + "/backup");
        as("owner", "keys", "export", "--out", folder + "/other").expect(0);
        ingest("owner", 3);
    }

    @Test
    void aMissingNewestEntryStopsEveryoneWhoHasSeenIt() throws IOException {
        as("reader", "sql", COUNT).expect(0);
        Path entry = folder.resolve("vault/log/0000000003.json");
        Files.move(entry, folder.resolve("aside"));
        Files.delete(folder.resolve("vault/log/0000000003.copy"));

        for (String user : List.of("owner", "reader")) {
            Outcome refused = as(user, "sql", COUNT).expect(1);
            assertThat(refused.out()).isEmpty();
            assertThat(refused.err()).contains("ends at commit 2", "seen commit 3", "tracevault keys trust --restored");
        }
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("vault"));
        assertThat(as("owner", "sql", "--vault", link.toString(), COUNT)
                        .expect(1)
                        .err())
                .contains("gone back");
        assertThat(as("owner", "compact").expect(1).err()).contains("gone back");

        Files.move(folder.resolve("aside"), entry);
        assertThat(as("owner", "sql", "--format=tsv", COUNT).rows()).containsExactly("3");
    }

    @Test
    void aRestoredBackupWorksOnceItIsAccepted() throws IOException {
        restore();
        as("owner", "status").expect(1);

        assertThat(as("owner", "keys", "trust", "--restored").expect(0).err()).contains("commit 2");
        ingest("owner", 4);
        assertThat(as("owner", "sql", "--format=tsv", COUNT).rows()).containsExactly("3");
    }

    @Test
    void laterCommitsDoNotHideARollback() throws IOException {
        restore();
        for (int hour = 4; hour < 6; hour++) {
            ingest("other", hour);
            assertThat(as("owner", "sql", COUNT).expect(1).err()).contains("commit 3 is not the one");
        }
    }

    private void restore() throws IOException {
        Files.move(folder.resolve("vault"), folder.resolve("lost"));
        Files.move(folder.resolve("backup"), folder.resolve("vault"));
    }

    private void ingest(String user, int hour) throws IOException {
        Path log = Files.writeString(
                folder.resolve(hour + ".log"),
                "2026-02-01T0" + hour
                        + ":00:00+00:00 web sshd[1]: Failed password for ada from 192.0.2.7 port 4000 ssh2\n");
        as(user, "ingest", log.toString()).expect(0);
    }

    private Outcome as(String user, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve(user), new byte[0], arguments);
    }
}
