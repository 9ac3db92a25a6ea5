package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.collector.erasure.ErasurePlan.Reason;
import dev.tracevault.collector.erasure.ErasurePlan.WaitingRecords;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.filesystem.Places;
import dev.tracevault.ingest.replace.Rebuild;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.vault.Leftovers;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Removes a source, an address or a user's name from a vault and from the files around it. {@link #plan} changes nothing
 * and holds nothing open. {@link #run} keeps no record of its progress: each step looks for what is still there, so
 * running it again finishes an erasure that was killed.
 */
public final class Erasure {
    /** The whole files that the user may agree to lose. */
    public enum Drop {
        EVIDENCE,
        /** The files that cannot be searched. */
        DAMAGED
    }

    /** A running server commits its audit journal every five seconds. */
    private static final Duration JOURNAL_WAIT = Duration.ofSeconds(8);

    /** Long enough for another writer's small commit, such as an audited request's. */
    private static final Duration WRITER_WAIT = Duration.ofSeconds(1);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** What one commit removed. */
    private record Committed(List<ChosenRows> rows, int files) {}

    private final Vault vault;
    private final ErasureTarget target;
    private final List<Path> spools;
    private final Leftovers leftovers;
    private final SearchProgress progress;

    private Erasure(Vault vault, List<Path> givenSpools, Function<SearchProgress, ErasureTarget> targets) {
        vault.keys().names().forEach(vault.keys()::newest);
        vault.snapshot().logDamage().requireNoGap();
        this.vault = vault;
        this.spools = spoolsOf(vault, givenSpools);
        this.leftovers = new Leftovers(vault);
        this.progress = new SearchProgress();
        this.target = onNewestRows(() -> targets.apply(progress));
    }

    /** {@code spools} are those outside the vault's folder. Like the other factories, this fails if a key is missing. */
    public static Erasure ofHost(Vault vault, Subnet subnet, List<Path> spools) {
        return new Erasure(vault, spools, progress -> IdentifierTarget.ofHost(vault, subnet, progress));
    }

    public static Erasure ofUser(Vault vault, String name, List<Path> spools) {
        return new Erasure(vault, spools, progress -> IdentifierTarget.ofUser(vault, name, progress));
    }

    public static Erasure ofSources(Vault vault, Set<Long> ids, List<Path> spools) {
        return new Erasure(vault, spools, progress -> new SourceTarget(vault, ids));
    }

    public SearchProgress progress() {
        return progress;
    }

    public ErasurePlan plan() {
        List<RecordFolder> folders = target.foldersAmong(spools);
        List<WaitingRecords> waiting = folders.stream()
                .map(RecordFolder::search)
                .filter(records -> !records.isEmpty())
                .toList();
        return onNewestRows(() -> {
            Snapshot snapshot = vault.snapshot();
            progress.begin(snapshot.allFiles());
            List<ChosenRows> rows = target.rowsIn(snapshot);
            List<HeldEvidence> evidence = target.evidenceIn(snapshot);
            return new ErasurePlan(
                    rows,
                    evidence,
                    evidence.isEmpty() ? Map.of() : sourceNamesIn(snapshot),
                    damagedIn(snapshot),
                    leftovers.unlisted(),
                    waiting,
                    leftovers.count(),
                    target.notesOn(snapshot));
        });
    }

    /**
     * Removes the rows and records that hold the value by now, whether or not the plan lists them. Whole files are dropped
     * only if it does.
     */
    public ErasureResult run(ErasurePlan plan, Set<Drop> drops) {
        List<DataFile> dropped = new ArrayList<>(drops.contains(Drop.DAMAGED) ? plan.damaged() : List.of());
        if (drops.contains(Drop.EVIDENCE)) {
            plan.evidence().forEach(held -> dropped.add(held.file()));
        }
        List<String> remains = new ArrayList<>();
        // These come first, so that whatever their writers commit meanwhile is found in the tables.
        long records = 0;
        for (RecordFolder folder : target.foldersAmong(spools)) {
            records += eraseFrom(folder, remains);
        }
        if (!target.mayComeBack() && !remains.isEmpty()) {
            // Once a source is gone, no second run can look for what is left of it.
            throw new TracevaultException("no row was removed. " + String.join(" ", remains));
        }
        List<Committed> commits = new ArrayList<>(List.of(commit(dropped)));
        if (target.mayComeBack()
                && !onNewestRows(() -> target.rowsIn(vault.snapshot())).isEmpty()) {
            // A kept query whose own text quotes the value has just been run again, or another writer has added rows.
            commits.add(commit(List.of()));
        }
        leftovers.delete();
        int unlisted = leftovers.deleteUnlisted(drops.contains(Drop.DAMAGED) ? plan.unlisted() : List.of());
        if (target.mayComeBack() && !await(WRITER_WAIT, () -> leftovers.countUncommitted() == 0)) {
            remains.add(
                    "Another writer has files in _staging that it has not committed, and they may hold it. Run forget"
                            + " again once that writer has ended"
                            + (Places.isLocal(vault.folder())
                                    ? "."
                                    : "; if it was killed, once its lease has expired."));
        }
        remains.addAll(onNewestRows(() -> remainsIn(vault.snapshot())));
        return new ErasureResult(
                rowsOf(commits, false),
                rowsOf(commits, true),
                unlisted + commits.stream().mapToLong(Committed::files).sum(),
                records,
                remains,
                unseenSpools());
    }

    /** What {@link #run} would give for an empty plan. It changes nothing. */
    public ErasureResult resultOfNothing() {
        List<String> remains = new ArrayList<>();
        for (RecordFolder folder : target.foldersAmong(spools)) {
            folder.search();
            noteKeptPosition(folder, remains);
        }
        return new ErasureResult(0, 0, 0, 0, remains, unseenSpools());
    }

    private long eraseFrom(RecordFolder folder, List<String> remains) {
        boolean isSpool = folder.kind() == RecordFolder.Kind.SPOOL;
        if (!isSpool) {
            await(JOURNAL_WAIT, () -> {
                WaitingRecords found = folder.search();
                return found.isEmpty() || !found.isInUse();
            });
        }
        WaitingRecords erased = folder.erase();
        noteKeptPosition(folder, remains);
        if (erased.isInUse() && !erased.isEmpty()) {
            String writer = isSpool ? "collector" : "server";
            remains.add("A running " + writer + " holds it in " + folder.path() + ", and may commit it later. Stop the "
                    + writer + ", run forget again, and then start it.");
            return 0;
        }
        return erased.records();
    }

    private static void noteKeptPosition(RecordFolder folder, List<String> remains) {
        if (folder.hasKeptPosition()) {
            remains.add(
                    "It is in the path of a followed file, which " + folder.path() + " keeps so that the file is not"
                            + " read again. Stop the collector, delete that folder, and no longer follow the file.");
        }
    }

    private Committed commit(List<DataFile> dropped) {
        Set<String> paths = dropped.stream().map(DataFile::path).collect(Collectors.toSet());
        return vault.untilCommitted(transaction -> {
            transaction.correction().begin();
            Snapshot base = transaction.base();
            List<ChosenRows> rows = target.rowsIn(base);
            target.remove(transaction, rows);
            if (target.mayComeBack() && (!rows.isEmpty() || !base.setAside().isEmpty())) {
                Rebuild.noteForgottenValue(transaction);
            }
            return new Committed(rows, drop(transaction, paths));
        });
    }

    private int drop(Transaction transaction, Set<String> paths) {
        List<DataFile> evidence = target.evidenceIn(transaction.base()).stream()
                .filter(held -> held.reason() == Reason.OF_THE_SOURCE
                        || paths.contains(held.file().path()))
                .map(HeldEvidence::file)
                .toList();
        EvidenceFiles.drop(vault, transaction, evidence);
        List<DataFile> damaged = damagedIn(transaction.base()).stream()
                .filter(file -> paths.contains(file.path()))
                .toList();
        damaged.forEach(transaction.correction()::endSetAside);
        return evidence.size() + damaged.size();
    }

    private List<String> remainsIn(Snapshot snapshot) {
        List<String> remains = new ArrayList<>();
        if (target.mayComeBack()) {
            target.rowsIn(snapshot).stream()
                    .map(rows -> rows.deletion().table().name())
                    .forEach(table -> remains.add(
                            "New rows of " + table + " hold it. Stop whatever stores them, and run forget again."));
        }
        int evidence = target.evidenceIn(snapshot).size();
        if (evidence > 0) {
            remains.add("Evidence that holds it, or may, is kept (" + files(evidence)
                    + "). Reading that again would bring"
                    + " the rows back. To drop it, "
                    + (target.mayComeBack() ? "run forget again with --drop-evidence." : "forget its source too."));
        }
        int damaged = damagedIn(snapshot).size() + leftovers.unlisted().size();
        if (damaged > 0) {
            remains.add("What is damaged or in no commit cannot be searched (" + files(damaged)
                    + (target.mayComeBack()
                            ? "). Run forget again after repair, or with --drop-damaged."
                            : "). To delete it, run repair, and then repair --give-up."));
        }
        return remains;
    }

    private Map<Long, String> sourceNamesIn(Snapshot snapshot) {
        return StoredSource.readAll(vault, snapshot).stream()
                .filter(source -> target.mayShow(source.name()))
                .collect(Collectors.toMap(StoredSource::id, StoredSource::name, (first, second) -> first));
    }

    private List<DataFile> damagedIn(Snapshot snapshot) {
        return snapshot.setAside().stream()
                .filter(file -> target.mayBeIn(file, snapshot))
                .toList();
    }

    private long unseenSpools() {
        Set<String> seen = spools.stream()
                .flatMap(spool -> Spool.idIn(spool).stream())
                .map(id -> Spool.MARK + id)
                .collect(Collectors.toSet());
        return target.mayBeInSpools()
                ? vault.snapshot().markNames().stream()
                        .filter(mark -> mark.startsWith(Spool.MARK) && !seen.contains(mark))
                        .count()
                : 0;
    }

    private static List<Path> spoolsOf(Vault vault, List<Path> given) {
        for (Path spool : given) {
            if (Spool.idIn(spool).isEmpty()) {
                throw new TracevaultException(
                        spool + " is not a collector's spool; give the folder that collect had as --spool");
            }
        }
        Stream<Path> inVault = Stream.of(vault.folder().resolve(Spool.DEFAULT_FOLDER))
                .filter(folder -> Places.isLocal(folder) && Files.isDirectory(folder));
        return Stream.concat(inVault, given.stream())
                .map(spool -> spool.toAbsolutePath().normalize())
                .distinct()
                .toList();
    }

    private static long rowsOf(List<Committed> commits, boolean blanked) {
        return commits.stream()
                .flatMap(commit -> commit.rows().stream())
                .filter(rows -> rows.isBlanked() == blanked)
                .mapToLong(rows -> rows.deletion().rows())
                .sum();
    }

    private static String files(int count) {
        return count + (count == 1 ? " file" : " files");
    }

    /** Starts the search again whenever another writer has replaced a file under it. */
    private static <T> T onNewestRows(Supplier<T> search) {
        while (true) {
            try {
                return search.get();
            } catch (StaleSnapshotException overtaken) {
                // The next try reads only the files that are new.
            }
        }
    }

    private static boolean await(Duration longest, BooleanSupplier isDone) {
        long startNanos = System.nanoTime();
        while (!isDone.getAsBoolean()) {
            if (System.nanoTime() - startNanos > longest.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        return true;
    }
}
