package dev.tracevault.vault.log;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Table;
import dev.tracevault.model.tables.FlowTotals;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.vault.file.DataFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The vault as of one commit. Later commits do not change it, but they may delete its files. */
public final class Snapshot {
    public static final Snapshot EMPTY = new Snapshot(
            new Head(0, Instant.EPOCH, "", ""),
            Map.of(),
            List.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            ChangeHistory.EMPTY,
            Map.of(),
            LogDamage.NONE);

    /** The prefix of the markers that hold the version up to which a reader has seen rows. */
    public static final String SEEN = "seen:";

    /** The marker that says that a user's saved query has taken the name {@code totals}. */
    public static final String OWN_TOTALS = "own-totals";

    /** The prefix of the markers that count the rebuilt rows of a file that is still set aside. */
    public static final String REBUILT = "rebuilt:";

    /** The snapshot's own commit. {@code digest} is the SHA-256 of its log entry. */
    record Head(long version, Instant time, String digest, String manifestDigest) {}

    /**
     * A file, with the version of the latest commit that first added any of its rows. Rewriting a file keeps that
     * version.
     */
    public record CommittedFile(DataFile file, long version) {}

    final Head head;

    /** The files by path, in the order they were committed. */
    final Map<String, CommittedFile> committed;

    public final Map<String, Table> userTables;
    final Map<String, Long> marks;
    final Map<String, OverlapState> overlaps;
    final ChangeHistory history;
    final Map<String, SetAsideFile> setAside;
    private final LogDamage logDamage;
    private final List<DataFile> removed;

    /** {@code removed} may leave out the files that are known to be deleted already. */
    Snapshot(
            Head head,
            Map<String, CommittedFile> committed,
            List<DataFile> removed,
            Map<String, Table> userTables,
            Map<String, Long> marks,
            Map<String, OverlapState> overlaps,
            ChangeHistory history,
            Map<String, SetAsideFile> setAside,
            LogDamage logDamage) {
        this.logDamage = logDamage;
        this.setAside = setAside;
        this.history = history;
        this.overlaps = overlaps;
        this.head = head;
        this.committed = committed;
        this.removed = removed;
        this.userTables = userTables;
        this.marks = marks;
    }

    /** The number of commits so far. */
    public long version() {
        return head.version();
    }

    public Optional<Instant> lastCommit() {
        return version() == 0 ? Optional.empty() : Optional.of(head.time());
    }

    /** SHA-256 of the newest log entry; empty before the first commit, and if that entry is lost. */
    public String headDigest() {
        return head.digest();
    }

    /**
     * Every table that can be queried, with or without rows: first the built-in tables, then users' tables in order of
     * name.
     */
    public List<Table> tables() {
        return Stream.concat(builtInTables(), userTables.values().stream().filter(table -> !isSuperseded(table)))
                .toList();
    }

    public Optional<Table> table(String name) {
        return Stream.concat(builtInTables(), userTables.values().stream())
                .filter(table -> table.name().equals(name))
                .findFirst();
    }

    /**
     * The table in which the first release's collector stored totals. The view has taken its place, so it is not among
     * {@link #tables}, though {@link #table} finds it and no other table can be loaded over it.
     */
    public Optional<Table> supersededTotals() {
        return userTables.values().stream().filter(this::isSuperseded).findFirst();
    }

    /** Whether a user's table or kept result has this built-in table's name, so that the vault lacks the built-in one. */
    public boolean isDisplaced(Table builtIn) {
        return (userTables.containsKey(builtIn.name()) || seenBy(builtIn.name()).isPresent())
                && Tables.ADDED_LATER.contains(builtIn);
    }

    /** Whether a user's table may have this name. A built-in one that came later gives way, unless it has rows. */
    public boolean allowsUsersTable(String name) {
        return Tables.named(name)
                .map(builtIn -> isDisplaced(builtIn)
                        || (Tables.ADDED_LATER.contains(builtIn)
                                && Stream.concat(allFiles().stream(), setAside().stream())
                                        .noneMatch(file -> file.table().equals(name))))
                .orElse(true);
    }

    private Stream<Table> builtInTables() {
        return Tables.ALL.stream().filter(table -> !isDisplaced(table));
    }

    private boolean isSuperseded(Table table) {
        return FlowTotals.isStoredAs(table) && mark(OWN_TOTALS).isEmpty();
    }

    /** The table's files, in the order they were committed. */
    public List<DataFile> files(Table table) {
        if (isDisplaced(table)) {
            return List.of();
        }
        return committed.values().stream()
                .map(CommittedFile::file)
                .filter(file -> file.table().equals(table.name()))
                .toList();
    }

    /** The damaged or missing files whose rows the vault lacks. They are not among {@link #allFiles}. */
    public List<DataFile> setAside() {
        return setAside.values().stream().map(SetAsideFile::file).toList();
    }

    /** How many of a set-aside file's rows have not been rebuilt. */
    public long missingRows(DataFile file) {
        return file.rows() - mark(REBUILT + file.name()).orElse(0);
    }

    /** Empty unless the file is set aside. */
    public Optional<SetAsideFile> setAside(DataFile file) {
        return Optional.ofNullable(setAside.get(file.path()));
    }

    public LogDamage logDamage() {
        return logDamage;
    }

    /** Whether the snapshot's own log entry is lost. */
    public boolean hasLostHead() {
        return logDamage.gaps().stream().anyMatch(gap -> gap.version() == version());
    }

    /** The table that a file belongs to, even an internal one. Empty for a file of evidence. */
    public Optional<Table> tableOf(DataFile file) {
        return Optional.ofNullable(userTables.get(file.table())).or(() -> Tables.named(file.table()));
    }

    /** The file that {@code protect} copied a stripe into, even if that file has since been removed too. */
    public Optional<DataFile> copyOf(String stripeId) {
        return Stream.concat(committed.values().stream().map(CommittedFile::file), removed.stream())
                .filter(file -> file.copyOf().equals(stripeId))
                .findFirst();
    }

    /** The value of a recurring job's progress marker, as the latest commit to set it recorded it. */
    public OptionalLong mark(String name) {
        return Stream.ofNullable(marks.get(name)).mapToLong(Long::longValue).findFirst();
    }

    public List<String> markNames() {
        return List.copyOf(marks.keySet());
    }

    /** The version up to which a named reader has seen the rows. */
    public OptionalLong seenBy(String reader) {
        return mark(SEEN + reader);
    }

    /**
     * How many named readers have yet to see a file's rows. Only files for which this number is equal may be merged.
     */
    public long readersBehind(CommittedFile file) {
        return marks.entrySet().stream()
                .filter(mark -> mark.getKey().startsWith(SEEN) && mark.getValue() < file.version())
                .count();
    }

    /** Whether any named reader keeps track of the rows that it has seen. */
    public boolean hasReaders() {
        return marks.keySet().stream().anyMatch(name -> name.startsWith(SEEN));
    }

    public CommittedFile committed(DataFile file) {
        return requireNonNull(committed.get(file.path()));
    }

    /** A view in which the built-in tables have only the rows that were added after this version. */
    public Snapshot addedAfter(long version) {
        return keeping(one ->
                one.version() > version || userTables.containsKey(one.file().table()));
    }

    /** A view with only some of the files. */
    public Snapshot keeping(Predicate<CommittedFile> kept) {
        Map<String, CommittedFile> some = new LinkedHashMap<>(committed);
        some.values().removeIf(kept.negate());
        return new Snapshot(head, some, removed, userTables, marks, overlaps, history, setAside, logDamage);
    }

    /** Where rows have been added, expired or corrected after this version. A range may be wider than the change. */
    public List<ChangedRange> changesSince(long version) {
        return Stream.concat(
                        committed.values().stream()
                                .filter(one ->
                                        one.version() > version && one.file().rows() > 0)
                                .map(one -> ChangedRange.of(one.file(), ChangedRange.Cause.ADDED)),
                        history.since(version))
                .toList();
    }

    /** Whether any row has been corrected after this version. */
    public boolean isCorrectedSince(long version) {
        return history.since(version).anyMatch(range -> range.cause() == ChangedRange.Cause.CORRECTED);
    }

    /** The snapshot after these log entries. {@code digest} is the SHA-256 of the last entry. */
    Snapshot after(List<LogEntry> entries, String digest) {
        Map<String, CommittedFile> files = new LinkedHashMap<>(committed);
        List<DataFile> gone = new ArrayList<>(removed);
        Map<String, Table> tables = new TreeMap<>(userTables);
        Map<String, Long> newMarks = new TreeMap<>(marks);
        Map<String, OverlapState> states = new HashMap<>(overlaps);
        Map<String, SetAsideFile> aside = new LinkedHashMap<>(setAside);
        for (LogEntry entry : entries) {
            Change change = entry.change();
            change.added()
                    .forEach(file -> files.put(
                            file.path(),
                            new CommittedFile(file, change.rewritten().getOrDefault(file.path(), entry.version()))));
            change.removedPaths()
                    .forEach(path -> Optional.ofNullable(files.remove(path)).ifPresent(one -> gone.add(one.file())));
            change.added().forEach(file -> aside.remove(file.path()));
            change.removedPaths()
                    .forEach(path -> Optional.ofNullable(aside.remove(path)).ifPresent(one -> gone.add(one.file())));
            change.setAsidePaths().forEach(path -> Optional.ofNullable(files.remove(path))
                    .ifPresent(one -> aside.put(path, new SetAsideFile(one.file(), one.version(), entry.version()))));
            change.setAsidePaths().forEach(states::remove);
            change.tables().forEach(table -> tables.put(table.name(), table));
            newMarks.putAll(change.marks());
            states.putAll(change.overlaps());
            change.removedPaths().forEach(states::remove);
        }
        LogEntry last = entries.get(entries.size() - 1);
        return new Snapshot(
                new Head(last.version(), last.time(), digest, last.manifestDigest()),
                files,
                gone,
                tables,
                newMarks,
                states,
                history.after(entries),
                aside,
                logDamage.recording(entries.stream()
                        .flatMap(entry -> entry.change().lost().stream())
                        .toList()));
    }

    /** The snapshot that would result from committing this change. */
    public Snapshot with(Change change) {
        return after(
                List.of(new LogEntry(version() + 1, head.time(), head.digest(), head.manifestDigest(), change)), "");
    }

    /** Empty for a file of flows that has not been checked for duplicates. */
    public Optional<OverlapState> overlapState(DataFile file) {
        return Optional.ofNullable(overlaps.get(file.path()));
    }

    public Snapshot withOverlapStates(Map<String, OverlapState> states) {
        return with(Change.NONE.withDerived(states, List.of(), List.of()));
    }

    Snapshot withRemoved(List<DataFile> undeleted) {
        return new Snapshot(head, committed, undeleted, userTables, marks, overlaps, history, setAside, logDamage);
    }

    Snapshot withFaults(List<LogFault> faults) {
        return faults.isEmpty() ? this : with(head, committed, logDamage.with(faults));
    }

    Snapshot withoutVanished(List<DataFile> vanished) {
        Map<String, CommittedFile> rest = new LinkedHashMap<>(committed);
        vanished.forEach(file -> rest.remove(file.path()));
        return with(head, rest, new LogDamage(logDamage.lost(), logDamage.faults(), vanished));
    }

    Snapshot withManifestDigest(String digest) {
        return with(new Head(version(), head.time(), head.digest(), digest), committed, logDamage);
    }

    private Snapshot with(Head newHead, Map<String, CommittedFile> files, LogDamage damage) {
        return new Snapshot(newHead, files, removed, userTables, marks, overlaps, history, setAside, damage);
    }

    public List<DataFile> allFiles() {
        return committed.values().stream().map(CommittedFile::file).toList();
    }

    public List<DataFile> filesAddedSince(Snapshot earlier) {
        return allFiles().stream()
                .filter(file -> !earlier.committed.containsKey(file.path()))
                .toList();
    }

    public List<DataFile> removedFiles() {
        return removed;
    }

    /** Whether a file, which this or an earlier commit must have added, has been removed or set aside since. */
    public boolean hasRemoved(String path) {
        return !committed.containsKey(path);
    }

    /** SHA-256 of the {@code vault.json} that this commit records; empty before the first commit. */
    public String manifestDigest() {
        return head.manifestDigest();
    }
}
