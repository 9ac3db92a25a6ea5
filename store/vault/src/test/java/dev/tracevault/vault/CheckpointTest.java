package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
    @TempDir
    Path folder;

    @Test
    void readersStartFromACheckpointAndVerifyStillReadsEverything() throws IOException {
        Vault writer = open();
        String firstHead = "";
        for (int commit = 1; commit <= 105; commit++) {
            try (Transaction transaction = writer.begin(null)) {
                transaction.mark("work", commit);
                if (commit % 50 == 0) {
                    RowWriter row = transaction.newSink().writer(Auth.TABLE);
                    row.begin(commit, 1);
                    row.end();
                }
                transaction.commit();
            }
            firstHead = commit == 1 ? writer.snapshot().headDigest() : firstHead;
        }
        assertThat(open().verify((done, total) -> {}).heads()).hasSize(105).contains(firstHead);

        Path early = folder.resolve("vault/log/0000000007.json");
        Files.delete(early);
        Snapshot read = open().snapshot();
        assertThat(read.files(Auth.TABLE))
                .isEqualTo(writer.snapshot().files(Auth.TABLE))
                .hasSize(2);
        assertThat(read.addedAfter(50).files(Auth.TABLE)).hasSize(1);
        assertThat(read.mark("work")).hasValue(105);
        assertThat(open().verify((done, total) -> {}).problems())
                .singleElement()
                .asString()
                .contains(early.toString());

        Path checkpoint = folder.resolve("vault/log/0000000100.checkpoint");
        Files.writeString(checkpoint, Files.readString(checkpoint).replace("\"rows\" : 1", "\"rows\" : 2"));
        assertThat(open().snapshot().files(Auth.TABLE)).isEqualTo(read.files(Auth.TABLE));
        assertThat(open().snapshot().logDamage().faults())
                .extracting(LogFault::file)
                .containsExactly(checkpoint, early);
    }

    @Test
    void entriesKeepTheirCopiesUntilTwoCheckpointsCoverThem() {
        Vault writer = open();
        while (writer.snapshot().version() < 200) {
            writer.untilCommitted(transaction -> {
                transaction.mark("work", transaction.base().version());
                return true;
            });
        }
        Layout layout = new Layout(writer.folder());
        assertThat(LongStream.rangeClosed(1, 200).filter(version -> Files.exists(layout.logEntryCopy(version))))
                .hasSize(100)
                .startsWith(101L);
    }

    private Vault open() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }
}
