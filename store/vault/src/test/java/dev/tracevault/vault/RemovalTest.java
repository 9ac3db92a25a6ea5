package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemovalTest {
    private static final Table ASSETS = ReferenceTables.define("assets", Map.of("größe", ColumnType.TEXT));
    private static final Column SIZE = ReferenceTables.ownColumns(ASSETS).get(0);

    @TempDir
    Path home;

    @Test
    void aReplacedTableHasOnlyItsNewRowsAndFiles() throws IOException {
        replace("old");
        replace("new");

        assertThat(Samples.vault(home).snapshot().tables()).endsWith(ASSETS);
        assertThat(values(Samples.vault(home).snapshot())).containsExactly("new");
        assertThat(Samples.filesUnder(home.resolve("vault/tables"))).hasSize(1);
        assertThat(Samples.filesUnder(home.resolve("vault/_staging"))).isEmpty();
    }

    @Test
    void aReaderOfRemovedFilesIsToldToStartAgain() {
        replace("old");
        Snapshot before = Samples.vault(home).snapshot();
        replace("new");

        assertThatThrownBy(() -> values(before))
                .isInstanceOf(StaleSnapshotException.class)
                .hasMessageContaining("assets");
    }

    @Test
    void theSlowerOfTwoWritersOfATableConflicts() {
        for (String winner : List.of("creates", "replaces")) {
            try (Transaction slow = beginReplacing("slow")) {
                replace(winner);
                assertThat(slow.commit()).isFalse();
            }
            assertThat(values(Samples.vault(home).snapshot())).containsExactly(winner);
        }
    }

    @Test
    void aFileIsRemovedOnlyOnce() {
        Vault vault = Samples.vault(home);
        Samples.commit(vault, 0, 5);
        try (Transaction first = vault.begin(null);
                Transaction second = vault.begin(null)) {
            for (Transaction compaction : List.of(first, second)) {
                compaction.remove(compaction.base().files(Samples.TABLE));
                Samples.fill(compaction, 0, 5);
            }
            Samples.commit(first);
            assertThat(second.commit()).isFalse();
        }
        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, 5));
    }

    @Test
    void theNextWriterDeletesWhatADeadOneHadRemoved() throws IOException {
        replace("old");
        Path old = Samples.filesUnder(home.resolve("vault/tables")).get(0);
        byte[] content = Files.readAllBytes(old);
        replace("new");
        // Recreate what a writer leaves behind if it dies just after its commit.
        Files.write(old, content);
        Files.createFile(home.resolve("vault/_staging/" + "a".repeat(32) + ".lock"));

        Samples.vault(home).begin(null).close();

        assertThat(old).doesNotExist();
        assertThat(values(Samples.vault(home).snapshot())).containsExactly("new");
    }

    private void replace(String value) {
        try (Transaction transaction = beginReplacing(value)) {
            Samples.commit(transaction);
        }
    }

    private Transaction beginReplacing(String value) {
        Transaction transaction = Samples.vault(home).begin("office");
        transaction.define(ASSETS);
        transaction.remove(transaction.base().files(ASSETS));
        RowWriter row = transaction.newSink().writer(ASSETS);
        row.begin(Samples.NEW_YEAR_MICROS, 1);
        row.setText(SIZE, value);
        row.end();
        return transaction;
    }

    private List<String> values(Snapshot snapshot) {
        List<String> values = new ArrayList<>();
        Samples.vault(home)
                .forEachRow(
                        snapshot.files(ASSETS), List.of(SIZE), row -> values.add(String.valueOf(row.getText(SIZE))));
        return values;
    }
}
