package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.vault.file.Arrival;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.OrcFormat;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.folder.DamagedFiles;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RetiredFiles;
import dev.tracevault.vault.log.Change;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.log.Staging;
import dev.tracevault.vault.policy.PolicyHistory;
import dev.tracevault.vault.write.BatchingSink;
import dev.tracevault.vault.write.TaskWriter;
import dev.tracevault.vault.write.WriterPool;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A set of changes to the vault that is committed entirely or not at all. Its sinks may be filled on many threads at
 * once.
 */
public final class Transaction implements AutoCloseable {
    private final Vault vault;
    private final Layout layout;
    private final CommitLog log;
    private final VaultKeys keys;
    private final SigningKey signing;
    private Snapshot base;
    private final Staging staging;
    private final OrcFormat format;
    private volatile @Nullable String sensor;
    private final PendingChange pending;
    private final DerivedData derived;

    /** The files that the sinks in use write to, by their sensor. */
    private final Map<Optional<String>, WriterPool> writers = new ConcurrentHashMap<>();

    private final Queue<BatchingSink> sinks = new ConcurrentLinkedQueue<>();

    /** Written files of flows that are known not to repeat each other. */
    private final List<DataFile> screened = new ArrayList<>();

    private boolean hasScreenedExports;

    private boolean isCorrection;
    private boolean changesWhichRowsBelong;
    private boolean hasUpdatedResults;
    private boolean retires;
    private boolean updatesAllDerivedData;
    private Change committed = Change.NONE;
    private boolean ended;
    private @Nullable String warning;

    Transaction(
            Vault vault,
            CommitLog log,
            VaultKeys keys,
            SigningKey signing,
            Snapshot base,
            Staging staging,
            OrcFormat format,
            @Nullable String sensor) {
        this.vault = vault;
        this.derived = new DerivedData(vault.overlaps(), () -> newWriter(null));
        this.format = format;
        this.layout = new Layout(vault.folder());
        this.log = log;
        this.keys = keys;
        this.signing = signing;
        this.base = base;
        this.staging = staging;
        this.sensor = sensor;
        this.pending = new PendingChange(base);
    }

    /** Does the work in a new transaction and commits it, and starts again whenever another writer conflicts. */
    static <T> T untilCommitted(Supplier<Transaction> begin, Function<Transaction, T> work) {
        while (true) {
            try (Transaction transaction = begin.get()) {
                T result = work.apply(transaction);
                if (transaction.commit()) {
                    return result;
                }
            } catch (StaleSnapshotException overtaken) {
                // The next attempt sees the newer snapshot.
            }
        }
    }

    /** The snapshot on which the transaction began. */
    public Snapshot base() {
        return base;
    }

    /** Makes the newest snapshot the {@link #base}, so that its rows can be deleted, unless a commit since conflicts. */
    public synchronized void catchUp() {
        Snapshot head = log.snapshot();
        if (pending.rebase(head)) {
            base = head;
        }
    }

    /** Returns a new sink for rows. Only one thread at a time may use it. */
    public RowSink newSink() {
        return newSink(sensor);
    }

    /** Changes the sensor of later sinks. The sinks so far must have been {@linkplain #staged finished}. */
    public void useSensor(@Nullable String next) {
        if (!Objects.equals(sensor, next)) {
            screened.clear();
        }
        sensor = next;
    }

    /** Returns a sink for rows of another sensor than the transaction's. */
    public RowSink newSink(@Nullable String rowsSensor) {
        BatchingSink sink = new BatchingSink(writers.computeIfAbsent(
                Optional.ofNullable(rowsSensor), unused -> new WriterPool(staging::newDataFile, format, rowsSensor)));
        sinks.add(sink);
        return sink;
    }

    /** Passes the rows that a sink has buffered to the file writers. Call it from the thread that fills the sink. */
    public void flush(RowSink sink) {
        ((BatchingSink) sink).flush();
    }

    /** Seals an input file under the key {@code raw}. Throws {@code IOException} if the original cannot be read. */
    public StagedEvidence stageEvidence(InputStream original, int threads) throws IOException {
        return new StagedEvidence(staging.newEvidence(), keys, original, threads);
    }

    /** Makes staged evidence, whose records span these times, part of the commit. */
    public void add(StagedEvidence staged, long firstMicros, long lastMicros) {
        adopt(List.of(staged.describe(firstMicros, lastMicros)));
    }

    /** The id with which the names of this transaction's staged files start. */
    public String stagingId() {
        return staging.id();
    }

    /** Makes files that a {@link TaskWriter} finished part of the commit. */
    public synchronized void adopt(Collection<DataFile> files) {
        files.forEach(file -> pending.add(
                vault.isLive() || isKeptResult(file) ? file.withArrival(Arrival.of(file, Instant.now())) : file));
    }

    /**
     * Records a progress marker for a recurring job. The commit conflicts if another writer changes that marker first.
     */
    public void mark(String name, long progress) {
        pending.mark(name, progress);
    }

    /**
     * Returns the rows that a named reader has not seen yet, and marks them as seen. A new reader gets no rows. The
     * commit conflicts if another writer rewrites those rows meanwhile.
     */
    public Snapshot takeUnseen(String reader) {
        Snapshot unseen = base.addedAfter(base.seenBy(reader).orElse(base.version()));
        relyOn(unseen.allFiles().stream()
                .filter(file -> !base.userTables.containsKey(file.table()))
                .toList());
        mark(Snapshot.SEEN + reader, base.version());
        return unseen;
    }

    /** Makes the commit conflict if another writer removes or rewrites one of these files first. */
    public void relyOn(Collection<DataFile> files) {
        pending.relyOn(files);
    }

    /** Makes the commit conflict if another writer adds, removes or rewrites any file of this table first. */
    public void relyOnAllOf(Table table) {
        pending.relyOnAllOf(table);
    }

    /** Makes the commit conflict if another writer corrects any rows first. */
    public void relyOnUncorrectedRows() {
        pending.relyOnUncorrectedRows();
    }

    /**
     * Makes this a commit that forgets, replaces or repairs rows. The rows that it adds take the place of those that it
     * deletes, and no retired file outlives it. Call it before any long work: the collector's jobs then wait, so that
     * they do not force the correction to start again and again.
     */
    public void beginCorrection() {
        announceCorrection();
        if (!changesWhichRowsBelong && !base.setAside().isEmpty()) {
            // Nobody can tell whether a file that is set aside holds some of the rows that this commit takes away.
            pending.relyOn(base.setAside());
            pending.mark(Repair.CORRECTED, base.version() + 1);
        }
        changesWhichRowsBelong = true;
    }

    /** Begins a correction that neither forgets nor replaces rows. */
    void announceCorrection() {
        if (!isCorrection) {
            isCorrection = true;
            holdBackJobs();
        }
    }

    /** Makes the collector's jobs wait until this transaction ends. */
    void holdBackJobs() {
        staging.announceCorrection();
    }

    /**
     * Deletes rows, and rewrites only the files that hold them. The rows must have been chosen in {@link #base} or in
     * {@link #staged}, and from files that have not been replaced since. Outside a {@linkplain #beginCorrection
     * correction}, committed rows count as expired.
     *
     * @return the new files, which hold the other rows
     */
    public List<DataFile> delete(Deletion deletion) {
        deletion.files()
                .forEach(rows -> pending.noteDeleted(
                        rows, isCorrection ? ChangedRange.Cause.CORRECTED : ChangedRange.Cause.EXPIRED));
        return deletion.files().parallelStream()
                .flatMap(rows -> Rewrite.without(vault, this, deletion.table(), rows).stream())
                .toList();
    }

    /**
     * Sets a damaged or missing file of {@link #base} aside, which makes this a correction. Queries then answer without
     * its rows, and say so.
     */
    public synchronized void setAside(DataFile file) {
        noteCorrected(file);
        pending.setAside(file);
    }

    /**
     * Removes for good a file that an earlier commit or this one has set aside, because this commit rebuilds its rows or
     * gives them up. That makes this a correction. What is left of the file is deleted, and queries stop mentioning it.
     */
    public synchronized void endSetAside(DataFile file) {
        noteCorrected(file);
        pending.remove(file);
    }

    /** For {@link Repair}, whose changes no other writer makes. */
    PendingChange pending() {
        return pending;
    }

    Staging staging() {
        return staging;
    }

    /** Records that this commit rebuilds some of the rows of a file, which stays set aside for the others. */
    public synchronized void restorePart(DataFile file, long rows) {
        noteCorrected(file);
        pending.relyOn(List.of(file));
        mark(Snapshot.REBUILT + file.name(), file.rows() - base.missingRows(file) + rows);
    }

    private void noteCorrected(DataFile file) {
        announceCorrection();
        if (file.rows() > 0) {
            pending.noteDeleted(Deletion.InFile.whole(file), ChangedRange.Cause.CORRECTED);
        }
    }

    /**
     * Finishes the sinks, which must not be used again, and returns the vault as it would be after the commit. It can be
     * read like any snapshot.
     *
     * @param executor helps the calling thread to finish the files
     */
    public Snapshot staged(Executor executor) {
        finishSinks(executor);
        return base.with(pending.toChange());
    }

    TaskWriter newWriter(@Nullable String rowsSensor) {
        return new TaskWriter(new WriterPool(staging::newDataFile, format, rowsSensor));
    }

    /** Returns a writer that puts the rows of one table and day into one file with a single stripe. */
    TaskWriter newStripeWriter(@Nullable String rowsSensor) {
        return new TaskWriter(new WriterPool(staging::newDataFile, format.inSingleStripes(), rowsSensor));
    }

    /** Replaces files with copies that hold all or some of their rows. */
    synchronized void replace(List<DataFile> old, List<DataFile> copies) {
        pending.replace(old, copies);
    }

    /** Makes the commit bring all derived data up to date, however many rows it must read for that. */
    void updateAllDerivedData() {
        updatesAllDerivedData = true;
    }

    /** Keeps the removed files in {@code _retired/} for a while, so that running queries can finish. */
    public void retireRemovedFiles() {
        retires = true;
    }

    /** Deletes the files that are retired or in no commit, if they hold rows from before this time. */
    void deleteRetiredFiles(long beforeMicros) {
        RetiredFiles.deleteStartingBefore(layout, beforeMicros);
        if (!isCorrection || changesWhichRowsBelong) {
            DamagedFiles.deleteUnlisted(layout, beforeMicros);
        }
    }

    /** Takes files of the base snapshot out of the vault. If another writer removes one first, the commit conflicts. */
    public synchronized void remove(Collection<DataFile> files) {
        files.forEach(pending::remove);
    }

    /**
     * Creates a user's table or changes its columns, which must still suit the files that the table keeps. The commit
     * conflicts if another writer changes the table first.
     */
    public void define(Table reference) {
        pending.define(reference);
    }

    /**
     * Commits the rows of all sinks, which must no longer be in use. An exception means that nothing was committed,
     * unless its message says that a remote store did not confirm the outcome.
     *
     * @param executor helps the calling thread to finish the files
     * @param conflicts given the files that other writers have committed since {@link #base}, says whether they
     *     conflict with this commit
     * @return false, with nothing committed, if there is a conflict. The transaction may then be changed and tried again
     */
    public boolean commit(Executor executor, Predicate<List<DataFile>> conflicts) {
        finishSinks(executor);
        updateResults(executor);
        Change own = pending.toChange();
        if (own.equals(Change.NONE) && !updatesAllDerivedData) {
            return true;
        }
        Snapshot head;
        Change change;
        do {
            head = log.snapshot();
            if (head.version() > base.version()
                    && (pending.conflictsWith(head) || conflicts.test(head.filesAddedSince(base)))) {
                return false;
            }
            if (base.logDamage().hasGap()
                    && (head.version() > base.version()
                            || !head.logDamage().gaps().equals(base.logDamage().gaps()))) {
                // The lost entry may have been restored meanwhile.
                return false;
            }
            own = underCurrentPolicy(own, head);
            change = derived.addTo(own, head, screened, updatesAllDerivedData);
            if (change.equals(Change.NONE)) {
                return true;
            }
            if (isCorrection) {
                deleteRetiredFiles(Long.MAX_VALUE);
            }
            DurableFiles.syncFolder(layout.staging());
        } while (!staging.tryCommit(head, change, log.manifestDigestAt(head), signing));

        committed = change;
        try {
            end();
        } catch (TracevaultException e) {
            warning = "the rows were committed, but the next ingest must finish storing them: " + e.getMessage();
        }
        return true;
    }

    /**
     * Commits rows that do not depend on what other writers add. Returns false if another writer has changed a file,
     * table or marker that this transaction relies on.
     */
    public boolean commit() {
        return commit(Runnable::run, others -> false);
    }

    /** How many rows the commit added to each table, leaving out internal tables. */
    public Map<String, Long> rowsByTable() {
        return committed.added().stream()
                .filter(file -> file.rows() > 0
                        && base.tableOf(file)
                                .filter(table -> table.kind().isInternal())
                                .isEmpty())
                .collect(Collectors.groupingBy(DataFile::table, TreeMap::new, Collectors.summingLong(DataFile::rows)));
    }

    /** What went wrong after the commit had happened, such as a disk too full to move the files into place. */
    public Optional<String> warning() {
        return Optional.ofNullable(warning);
    }

    /** Removes the staged files, unless they were committed. */
    @Override
    public void close() {
        if (!ended) {
            end();
        }
    }

    /** A kept result ages from when it was computed, so it never expires before its input. It goes when that does. */
    private boolean isKeptResult(DataFile file) {
        return base.seenBy(file.table()).isPresent()
                && Tables.named(file.table()).isEmpty();
    }

    private void finishSinks(Executor executor) {
        sinks.forEach(BatchingSink::flush);
        sinks.clear();
        writers.forEach((rowsSensor, pool) -> {
            List<DataFile> written = pool.finish(executor);
            adopt(written);
            // Each pool screens only its own rows. Those of two pools are safe together only if all are captured.
            boolean suitsEarlier = screened.isEmpty() || !(hasScreenedExports || pool.hasExportedFlows());
            if (suitsEarlier && !pool.mayHoldDuplicates() && rowsSensor.equals(Optional.ofNullable(sensor))) {
                written.stream()
                        .filter(file -> file.table().equals(Flows.TABLE.name()))
                        .forEach(screened::add);
                hasScreenedExports = pool.hasExportedFlows();
            }
        });
        writers.clear();
    }

    /** Rebuilds the results that were computed from rows which this transaction expires or corrects. */
    private void updateResults(Executor executor) {
        if (hasUpdatedResults || pending.toChange().changed().isEmpty()) {
            return;
        }
        hasUpdatedResults = true;
        if (isCorrection) {
            pending.takePlaceOfDeleted();
        }
        List<ChangedRange> changes = pending.toChange().changed();
        ServiceLoader.load(Derivation.class).forEach(derivation -> derivation.follow(vault, this, changes));
        finishSinks(executor);
    }

    /**
     * Rewrites any added file that does not follow the current policy, which another process may have changed
     * meanwhile.
     */
    private Change underCurrentPolicy(Change own, Snapshot head) {
        PolicyHistory policies = vault.policies();
        Change current = own;
        for (DataFile file : own.added()) {
            // A file that is taken back keeps its path and its policy, until the next protect.
            if (file.policy() != policies.currentNumber() && base.setAside(file).isEmpty()) {
                Optional<Table> table = own.tables().stream()
                        .filter(candidate -> candidate.name().equals(file.table()))
                        .findFirst()
                        .or(() -> head.tableOf(file));
                if (table.isPresent()
                        && !policies.outdatedColumns(table.get(), file.policy()).isEmpty()) {
                    List<DataFile> copies = StripeCopies.stage(vault, this, table.get(), file).stream()
                            .map(copy -> copy.withArrival(file.arrival()))
                            .toList();
                    current = current.withCopies(file, copies);
                }
            }
        }
        return current;
    }

    private void end() {
        ended = true;
        try (staging) {
            writers.values().forEach(WriterPool::abort);
            List<DataFile> removed = committed.removedPaths().isEmpty()
                    ? List.of()
                    : Stream.concat(pending.removed().stream(), derived.unused().stream())
                            .toList();
            if (isCorrection && !removed.isEmpty()) {
                // A compaction may have retired more files just before the commit.
                deleteRetiredFiles(Long.MAX_VALUE);
            } else if (retires && !removed.isEmpty()) {
                RetiredFiles.add(layout, removed);
            }
            if (!committed.setAsidePaths().isEmpty()) {
                DamagedFiles.add(layout, pending.setAside());
            }
            staging.settle(log.snapshot(), removed);
            if (!committed.equals(Change.NONE)) {
                RetiredFiles.deleteOld(layout);
                log.checkpointIfDue(signing, staging.newDraft());
            }
        }
    }
}
