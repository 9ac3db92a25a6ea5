package dev.tracevault.query.internal.derived;

import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.util.List;
import java.util.function.BiConsumer;

/** Gives a reader each row once, whatever crashes: the commit that holds its results also records how far it got. */
public final class NewRows {
    /** What was observed, as opposed to what tracevault says of itself. */
    static final List<Table> TABLES = Tables.ALL.stream()
            .filter(table -> table.kind() == TableKind.EVENTS || table.kind() == TableKind.CATALOG)
            .toList();

    private NewRows() {}

    /** The work is skipped if nothing is new, and repeated if another writer gets in its way. */
    public static void take(Vault vault, String reader, BiConsumer<Transaction, Snapshot> work) {
        boolean isDone = false;
        while (!isDone) {
            try (Transaction transaction = vault.begin(null)) {
                Snapshot unseen = transaction.takeUnseen(reader);
                if (TABLES.stream().anyMatch(table -> !unseen.files(table).isEmpty())) {
                    work.accept(transaction, unseen);
                } else if (unseen.seenBy(reader).isPresent()) {
                    return;
                }
                isDone = transaction.commit();
            }
        }
    }
}
