package dev.tracevault.vault;

import static dev.tracevault.vault.OtherProcess.ROWS_PER_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.vault.OtherProcess.Job;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
final class RecoveryTest {
    @TempDir
    Path home;

    @Test
    void closingWithoutACommitLeavesTheVaultAsItWas() throws IOException {
        Vault vault = Samples.vault(home);
        List<Path> before = Samples.filesUnder(home);
        try (Transaction transaction = vault.begin(null)) {
            Samples.fill(transaction, 0, 5000);
            assertThat(staging()).isDirectoryContaining("glob:**.orc");
        }

        assertThat(Samples.filesUnder(home)).isEqualTo(before);
    }

    @Test
    void aCommitWhoseMovesFailStandsAndTheNextWriterFinishesIt() throws IOException {
        Vault vault = Samples.vault(home);
        Path obstacle = Files.createFile(vault.folder().resolve("tables"));
        try (Transaction transaction = vault.begin(null)) {
            Samples.fill(transaction, 0, 10);
            Samples.commit(transaction);
            assertThat(transaction.warning().orElseThrow()).contains("were committed", obstacle.toString());
        }
        assertThat(Samples.numbers(Samples.vault(home))).isEqualTo(Samples.range(0, 10));

        Files.delete(obstacle);
        DataFile file = vault.snapshot().files(Samples.TABLE).get(0);
        try (Batches openedInStaging = Scan.of(List.of(Samples.ADDRESS))
                .open(vault, Stripe.allOf(List.of(file)).get(0))) {
            vault.begin(null).close();
            assertThat(openedInStaging.next()).isTrue();
        }
        assertThat(vault.folder().resolve(file.path())).exists();
        assertThat(staging()).isEmptyDirectory();
        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, 10));
    }

    @Test
    void anInterruptedCreationIsStartedAgain() throws IOException {
        Files.writeString(Files.createDirectories(staging()).resolve("f".repeat(32) + "-0.json"), "{\"form");

        Samples.commit(Samples.vault(home), 0, 1);

        assertThat(Samples.numbers(Samples.vault(home))).containsExactly(0);
        assertThat(staging()).isEmptyDirectory();
    }

    @Test
    void liveWritersInTwoProcessesLeaveEachOtherAlone() throws Exception {
        Vault vault = Samples.vault(home);
        try (Transaction ours = vault.begin(null)) {
            Samples.fill(ours, ROWS_PER_COMMIT, 6000);
            // If recovery had opened this process's own lock file, the lock would have been dropped and the other
            // process could take it.
            Samples.vault(home).begin(null).close();
            try (OtherProcess other = OtherProcess.start(Job.HOLD, home)) {
                assertThat(other.readLine()).isEqualTo("staged");
                Samples.commit(vault, 6000, 6001);
                assertThat(other.finish()).isZero();
            }
            Samples.commit(ours);
        }

        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, 6001));
    }

    @Test
    void theNextWriterRemovesWhatAKilledOneStaged() throws IOException {
        try (OtherProcess other = OtherProcess.start(Job.HOLD, home)) {
            assertThat(other.readLine()).isEqualTo("staged");
        }
        Vault vault = Samples.vault(home);
        assertThat(staging()).isDirectoryContaining("glob:**.orc");
        assertThat(Samples.numbers(vault)).isEmpty();

        Samples.commit(vault, 0, 1);
        assertThat(staging()).isEmptyDirectory();
        assertThat(Samples.numbers(vault)).containsExactly(0);
    }

    @Test
    void aFailedWriteNamesTheFileAndRulesOutTheCommit() throws Exception {
        try (OtherProcess other = OtherProcess.start(Job.OVERFLOW, home)) {
            String failure = other.readLine();
            assertThat(failure).startsWith("cannot write " + staging());
            assertThat(other.readLine()).isEqualTo(failure);
            assertThat(other.finish()).isZero();
        }

        assertThat(Samples.vault(home).snapshot().version()).isZero();
        assertThat(staging()).isEmptyDirectory();
    }

    @Test
    @Tag("slow")
    void killsAtRandomMomentsLeaveOnlyWholeCommits() throws Exception {
        Random random = new Random(9);
        for (int kills = 1; kills <= 25; kills++) {
            try (OtherProcess other = OtherProcess.start(Job.COMMIT_FOREVER, home)) {
                assertThat(other.readLine()).isEqualTo("committed");
                Thread.sleep(random.nextInt(150));
            }
            Vault vault = Samples.vault(home);
            assertThat(Samples.numbers(vault))
                    .isEqualTo(Samples.range(0, vault.snapshot().version() * ROWS_PER_COMMIT));
        }

        Vault vault = Samples.vault(home);
        vault.begin(null).close();
        assertThat(staging()).isEmptyDirectory();
        assertThat(Samples.filesUnder(vault.folder().resolve("tables")))
                .hasSameSizeAs(vault.snapshot().files(Samples.TABLE));
    }

    private Path staging() {
        return home.resolve("vault/_staging");
    }
}
