package dev.tracevault.ingest.replace;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.KnownSource;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row of {@code evidence}, whose sealed file is in the vault and not set aside. */
record StoredEvidence(
        DataFile file, long size, String sha256, @Nullable String stretches) {
    static Map<Long, StoredEvidence> bySource(Vault vault, Snapshot snapshot) {
        Map<String, DataFile> files = new HashMap<>();
        snapshot.allFiles().forEach(file -> files.put(file.path(), file));
        Map<Long, StoredEvidence> all = new HashMap<>();
        vault.forEachRow(snapshot.files(Evidence.TABLE), Evidence.TABLE.columns(), row -> {
            DataFile file = files.get(row.getText(Evidence.FILE));
            if (file != null) {
                all.put(
                        row.getLong(Table.SOURCE_ID),
                        new StoredEvidence(
                                file,
                                row.getLong(Evidence.SIZE),
                                requireNonNull(row.getText(Evidence.SHA256)),
                                row.getText(Evidence.STRETCHES)));
            }
        });
        return all;
    }

    /** The original, as an input that has the source's stored name. */
    Input open(Vault vault, Snapshot snapshot, KnownSource source, int threads) {
        return FileInput.named(
                InputReport.nameOfEvidence(source.id()),
                source.name(),
                size,
                () -> new PartCache(vault.openEvidence(snapshot, file.path()), threads));
    }

    /** Lists the same sealed file under a source whose row of {@code evidence} has been deleted. */
    void keepFor(Source source, Transaction transaction) {
        transaction.relyOn(List.of(file));
        RowWriter row = transaction.newSink().writer(Evidence.TABLE);
        row.begin(source.firstMicros(), source.id());
        row.setLong(Evidence.END_TS, source.lastMicros());
        row.setText(Evidence.FILE, file.path());
        row.setLong(Evidence.SIZE, size);
        row.setText(Evidence.SHA256, sha256);
        row.setText(Evidence.STRETCHES, stretches);
        row.end();
    }
}
