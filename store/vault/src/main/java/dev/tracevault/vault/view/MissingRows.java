package dev.tracevault.vault.view;

import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Scan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Collects what one answer lacks because the vault is damaged, as notes for the user. The notes travel with an answer's
 * other notes, and {@link #isPartial} recognises them. Thread-safe.
 */
public final class MissingRows {
    /** How a note starts if it makes an answer partial. */
    public static final String PARTIAL = "Partial answer: ";

    private static final String DAMAGED_LOG = "Damaged log: ";

    private final Snapshot snapshot;
    private final Set<DataFile> files = ConcurrentHashMap.newKeySet();
    private final Set<ChangedRange> lost = ConcurrentHashMap.newKeySet();

    public MissingRows(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** Everything that the vault lacks. */
    public static MissingRows all(Snapshot snapshot) {
        MissingRows all = new MissingRows(snapshot);
        all.files.addAll(snapshot.setAside());
        all.lostRanges().forEach(all.lost::add);
        return all;
    }

    /** Whether an answer's notes say that it may lack rows, or that it was read from a damaged log. */
    public static boolean isPartial(Collection<String> notes) {
        return notes.stream().anyMatch(note -> note.startsWith(PARTIAL) || note.startsWith(DAMAGED_LOG));
    }

    /** Adds what a scan of the table would have read. */
    public MissingRows add(Table table, Scan scan) {
        files.addAll(scan.select(snapshot.setAside().stream()
                .filter(file -> file.table().equals(table.name()))
                .toList()));
        lostRanges()
                .filter(range -> range.table().equals(table.name()) && scan.mayMatch(range.span(), range.span()))
                .forEach(lost::add);
        return this;
    }

    /** Adds what the table lacks in a time range. */
    public MissingRows add(Table table, Bounds range) {
        return add(table.name(), range);
    }

    /** Adds the evidence that is set aside in a time range. */
    public MissingRows addEvidence(Bounds range) {
        return add(DataFile.SEALED, range);
    }

    private MissingRows add(String table, Bounds range) {
        snapshot.setAside().stream()
                .filter(file -> file.table().equals(table) && file.span().overlaps(range))
                .forEach(files::add);
        lostRanges()
                .filter(one -> one.table().equals(table) && one.span().overlaps(range))
                .forEach(lost::add);
        return this;
    }

    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        for (LogFault fault : snapshot.logDamage().faults()) {
            notes.add((fault.kind() == LogFault.Kind.LOST_ENTRY ? PARTIAL : DAMAGED_LOG) + fault.message() + ".");
        }
        files.stream()
                .collect(Collectors.groupingBy(DataFile::table, TreeMap::new, Collectors.toList()))
                .forEach((table, some) -> notes.add(PARTIAL + "it lacks "
                        + DataFile.describe(
                                table,
                                some.stream().mapToLong(snapshot::missingRows).sum(),
                                some.stream().map(DataFile::span).reduce(Bounds.NONE, Bounds::with))
                        + (some.size() == 1
                                ? ", whose damaged file is"
                                : ", whose " + some.size() + " damaged files are")
                        + " set aside. See 'tracevault repair'."));
        describeLost(lost)
                .forEach(rows -> notes.add(
                        PARTIAL + "it may lack " + rows + ", as a log entry was lost. See 'tracevault repair'."));
        return notes;
    }

    /** A phrase for each table, such as "rows of flows from 2026-01-01T00:00:00Z to 2026-01-02T00:00:00Z". */
    public static List<String> describeLost(Collection<ChangedRange> ranges) {
        Map<String, Bounds> byTable = new TreeMap<>();
        ranges.forEach(range -> byTable.merge(range.table(), range.span(), Bounds::with));
        return byTable.entrySet().stream()
                .map(table -> "rows of " + table.getKey() + " " + DataFile.describe(table.getValue()))
                .toList();
    }

    private Stream<ChangedRange> lostRanges() {
        return snapshot.logDamage().lost().values().stream().flatMap(commit -> commit.missing().stream());
    }
}
