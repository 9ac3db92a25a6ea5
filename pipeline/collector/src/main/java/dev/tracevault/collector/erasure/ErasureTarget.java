package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.nio.file.Path;
import java.util.List;

/** What is to be forgotten. It is asked again for each newer snapshot. */
interface ErasureTarget {
    List<ChosenRows> rowsIn(Snapshot snapshot);

    List<HeldEvidence> evidenceIn(Snapshot snapshot);

    /** Whether text may be shown to the user without repeating the value. */
    boolean mayShow(String text);

    /** Whether a file of rows that cannot be read may hold any of it. */
    boolean mayBeIn(DataFile file, Snapshot snapshot);

    boolean mayBeInSpools();

    /** The folders of uncommitted records that may hold any of it, given the spools. */
    List<RecordFolder> foldersAmong(List<Path> spools);

    List<String> notesOn(Snapshot snapshot);

    /** Removes rows that {@link #rowsIn} chose in the transaction's base. */
    void remove(Transaction transaction, List<ChosenRows> rows);

    /** Whether the commit itself, or another writer, can store rows that have to go too. */
    boolean mayComeBack();
}
