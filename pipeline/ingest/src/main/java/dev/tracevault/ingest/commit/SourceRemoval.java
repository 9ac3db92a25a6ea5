package dev.tracevault.ingest.commit;

import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.util.List;
import java.util.Set;

/**
 * The removal of some sources: their events, their rows of reference tables and their rows of {@code sources}. Evidence
 * is left to the caller.
 */
public final class SourceRemoval {
    private final List<Deletion> deletions;

    private SourceRemoval(List<Deletion> deletions) {
        this.deletions = deletions;
    }

    /** Chooses the rows, and changes nothing. */
    public static SourceRemoval find(Vault vault, Snapshot snapshot, Set<Long> sourceIds) {
        return new SourceRemoval(snapshot.tables().stream()
                .filter(SourceRemoval::holdsInputs)
                .map(table -> Deletion.ofSources(vault, table, snapshot.files(table), sourceIds))
                .filter(deletion -> deletion.rows() > 0)
                .toList());
    }

    /** The rows that will go, for each table that has any. */
    public List<Deletion> deletions() {
        return deletions;
    }

    /** Removes the rows. The snapshot must be the transaction's, and none of its files replaced since. */
    public void apply(Transaction transaction) {
        deletions.forEach(transaction::delete);
    }

    private static boolean holdsInputs(Table table) {
        return table.kind() == TableKind.EVENTS || table.isReference() || table.equals(Sources.TABLE);
    }
}
