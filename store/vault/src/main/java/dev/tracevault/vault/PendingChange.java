package dev.tracevault.vault;

import dev.tracevault.model.Table;
import dev.tracevault.vault.file.Arrival;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Change;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.LostCommit;
import dev.tracevault.vault.log.SetAsideFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a transaction will commit, and what it relies on meanwhile. Not thread-safe. */
final class PendingChange {
    private Snapshot base;
    private final List<DataFile> added = new ArrayList<>();
    private final List<DataFile> removed = new ArrayList<>();
    private final List<DataFile> setAside = new ArrayList<>();
    private final Map<String, Table> defined = new LinkedHashMap<>();
    private final Map<String, Long> marks = new TreeMap<>();
    private final Map<String, Long> rewritten = new TreeMap<>();
    private final List<ChangedRange> changed = new ArrayList<>();
    private final List<List<Snapshot.CommittedFile>> merged = new ArrayList<>();
    private final List<Snapshot.CommittedFile> thinned = new ArrayList<>();
    private final List<DataFile> reliedOn = new ArrayList<>();
    private final List<Table> reliedOnTables = new ArrayList<>();
    private final Map<Long, LostCommit> lost = new TreeMap<>();
    private final List<DataFile> vanished = new ArrayList<>();
    private boolean needsUncorrectedRows;

    PendingChange(Snapshot base) {
        this.base = base;
    }

    Snapshot base() {
        return base;
    }

    /** Keeps the base if a commit since then conflicts. */
    void rebase(Snapshot head) {
        if (!conflictsWith(head)) {
            base = head;
        }
    }

    Change toChange() {
        return new Change(
                List.copyOf(added),
                Stream.concat(removed.stream(), vanished.stream())
                        .map(DataFile::path)
                        .toList(),
                List.copyOf(defined.values()),
                Map.copyOf(marks),
                Map.copyOf(rewritten),
                Map.of(),
                List.copyOf(changed),
                setAside.stream().map(DataFile::path).toList(),
                List.copyOf(lost.values()));
    }

    /** The files of the base snapshot that the change removes. */
    List<DataFile> removed() {
        return List.copyOf(removed);
    }

    void add(DataFile file) {
        added.add(file);
    }

    void setAside(DataFile file) {
        if (!isInBase(file)) {
            throw new IllegalArgumentException(file.path() + " is not committed");
        }
        setAside.add(file);
    }

    /** Adds again a file that is set aside. */
    void takeBack(SetAsideFile aside) {
        DataFile file = aside.file();
        added.add(file);
        reliedOn.add(file);
        rewritten.put(file.path(), aside.version());
        if (file.rows() > 0) {
            changed.add(ChangedRange.of(file, ChangedRange.Cause.CORRECTED));
        }
    }

    void record(LostCommit commit) {
        lost.put(commit.version(), commit);
    }

    /** Records the base snapshot's gaps, and removes the files that have vanished in them. */
    void closeGaps(List<ChangedRange> missing) {
        base.logDamage().gaps().forEach(gap -> record(new LostCommit(gap.version(), false, missing)));
        vanished.addAll(base.logDamage().vanished());
        changed.addAll(missing);
    }

    /** The files of the base snapshot that the change sets aside. */
    List<DataFile> setAside() {
        return List.copyOf(setAside);
    }

    /** Removes a file of the base snapshot, even one that is set aside, or takes back one that this change has added. */
    void remove(DataFile file) {
        if (isInBase(file) || base.setAside(file).isPresent()) {
            setAside.remove(file);
            removed.add(file);
        } else {
            added.removeIf(own -> own.path().equals(file.path()));
            rewritten.remove(file.path());
        }
    }

    /** Replaces files with copies that hold all or some of their rows, and that count as committed when those were. */
    void replace(List<DataFile> old, List<DataFile> copies) {
        old.stream()
                .flatMap(file -> versionOf(file).stream())
                .max(Long::compare)
                .ifPresent(latest -> copies.forEach(copy -> rewritten.put(copy.path(), latest)));
        merged.add(old.stream().filter(this::isInBase).map(base::committed).toList());
        old.forEach(this::remove);
        Arrival arrival = old.stream().map(DataFile::arrival).reduce(Arrival.NONE, Arrival::mergedWith);
        copies.forEach(copy -> added.add(copy.withArrival(arrival)));
    }

    /** Records that rows of a file are deleted. Rows that were never committed leave no trace. */
    void noteDeleted(Deletion.InFile rows, ChangedRange.Cause cause) {
        DataFile file = rows.file();
        versionOf(file).ifPresent(version -> {
            thinned.add(new Snapshot.CommittedFile(file, version));
            changed.add(new ChangedRange(file.table(), file.day(), rows.span(), cause));
        });
    }

    /**
     * Makes the new rows count as committed when the deleted rows were. A job that had seen the deleted rows then does
     * not take their replacements for new ones.
     */
    void takePlaceOfDeleted() {
        long version = thinned.stream()
                .mapToLong(Snapshot.CommittedFile::version)
                .max()
                .orElse(0);
        for (DataFile file : added) {
            if (version > 0 && file.rows() > 0 && rewritten.putIfAbsent(file.path(), version) == null) {
                changed.add(ChangedRange.of(file, ChangedRange.Cause.CORRECTED));
            }
        }
    }

    void define(Table table) {
        defined.put(table.name(), table);
    }

    void mark(String name, long progress) {
        marks.put(name, progress);
    }

    void relyOn(Collection<DataFile> files) {
        reliedOn.addAll(files);
    }

    void relyOnAllOf(Table table) {
        reliedOnTables.add(table);
    }

    void relyOnUncorrectedRows() {
        needsUncorrectedRows = true;
    }

    /** Whether the commits between the base and {@code head} have changed something that this change relies on. */
    boolean conflictsWith(Snapshot head) {
        return Stream.of(removed, setAside, reliedOn).flatMap(List::stream).anyMatch(file -> hasChanged(file, head))
                || (!lost.isEmpty()
                        && !head.logDamage().lost().equals(base.logDamage().lost()))
                || merged.stream()
                        .anyMatch(files -> files.stream()
                                        .map(head::readersBehind)
                                        .distinct()
                                        .count()
                                > 1)
                || thinned.stream().anyMatch(file -> head.readersBehind(file) != base.readersBehind(file))
                || reliedOnTables.stream().anyMatch(table -> !head.files(table).equals(base.files(table)))
                || (needsUncorrectedRows && head.isCorrectedSince(base.version()))
                || marks.keySet().stream().anyMatch(name -> !head.mark(name).equals(base.mark(name)))
                || defined.values().stream()
                        .anyMatch(table -> !head.table(table.name()).equals(base.table(table.name()))
                                || !head.files(table).equals(base.files(table)));
    }

    private boolean hasChanged(DataFile file, Snapshot head) {
        return base.setAside(file).isPresent()
                ? !base.setAside(file).equals(head.setAside(file))
                : head.hasRemoved(file.path());
    }

    private boolean isInBase(DataFile file) {
        return !base.hasRemoved(file.path());
    }

    /** The version that first committed a file's rows; empty if they are new. */
    private Optional<Long> versionOf(DataFile file) {
        return isInBase(file)
                ? Optional.of(base.committed(file).version())
                : base.setAside(file)
                        .map(SetAsideFile::version)
                        .or(() -> Optional.ofNullable(rewritten.get(file.path())));
    }
}
