package dev.tracevault.collector.erasure;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists and drops files of evidence, together with their rows of {@code evidence}. */
final class EvidenceFiles {
    private EvidenceFiles() {}

    /** Every file, even one that is set aside, with its source. That is unknown if its row is in a damaged file. */
    static Map<DataFile, OptionalLong> withSources(Vault vault, Snapshot snapshot) {
        Map<String, OptionalLong> sourcesByPath = new HashMap<>();
        vault.forEachRow(
                snapshot.files(Evidence.TABLE),
                List.of(Table.SOURCE_ID, Evidence.FILE),
                row -> sourcesByPath.put(
                        requireNonNull(row.getText(Evidence.FILE)), OptionalLong.of(row.getLong(Table.SOURCE_ID))));
        Map<DataFile, OptionalLong> files = new LinkedHashMap<>();
        Stream.concat(snapshot.allFiles().stream(), snapshot.setAside().stream())
                .filter(EvidenceFiles::isEvidence)
                .forEach(file -> files.put(file, sourcesByPath.getOrDefault(file.path(), OptionalLong.empty())));
        return files;
    }

    static boolean isEvidence(DataFile file) {
        return file.table().equals(DataFile.SEALED);
    }

    /** Call it after the transaction's other deletions, which may have rewritten the table {@code evidence}. */
    static void drop(Vault vault, Transaction transaction, List<DataFile> files) {
        if (files.isEmpty()) {
            return;
        }
        Set<String> paths = files.stream().map(DataFile::path).collect(Collectors.toSet());
        transaction.delete(Deletion.find(
                vault,
                Evidence.TABLE,
                transaction.staged(Runnable::run).files(Evidence.TABLE),
                List.of(Evidence.FILE),
                row -> paths.contains(row.getText(Evidence.FILE))));
        for (DataFile file : files) {
            if (transaction.base().setAside(file).isPresent()) {
                transaction.correction().endSetAside(file);
            } else {
                transaction.remove(List.of(file));
            }
        }
    }
}
