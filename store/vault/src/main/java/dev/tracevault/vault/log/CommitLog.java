package dev.tracevault.vault.log;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The numbered entries in {@code log/}, and the manifest that the newest entry records. A commit takes effect at the
 * instant its entry appears. Thread-safe.
 */
public final class CommitLog {
    private static final Pattern ENTRY_OR_COPY = Pattern.compile("[0-9]{10}\\.(json|copy)");
    private static final Pattern COPY = Pattern.compile("[0-9]{10}\\.copy");
    private static final Pattern CHECKPOINT = Pattern.compile("[0-9]{10}\\.checkpoint");

    /** A checkpoint is due after this many commits, or after this many files have been removed. */
    private static final int CHECKPOINT_INTERVAL = 100;

    private final Layout layout;
    private final @Nullable RollbackGuard rollbacks;
    private volatile Manifest manifest;
    private Snapshot newestRead = Snapshot.EMPTY;
    private List<Long> checkpoints = List.of();
    private List<Long> copies = List.of();

    public CommitLog(Layout layout, Manifest manifest) {
        this(layout, manifest, null);
    }

    public CommitLog(Layout layout, Manifest manifest, @Nullable RollbackGuard rollbacks) {
        this.layout = layout;
        this.rollbacks = rollbacks;
        this.manifest = manifest;
    }

    /** The manifest, which is at least as new as any snapshot that has been returned. */
    public Manifest manifest() {
        return manifest;
    }

    /** Returns the newest snapshot. Only the entries that are new since the last call are read and checked. */
    public synchronized Snapshot snapshot() {
        return rollbacks == null ? readNewest() : rollbacks.guard(this::readNewest);
    }

    /** Returns the newest snapshot as a new process would see it, whatever this one has read before. */
    public synchronized Snapshot freshSnapshot() {
        newestRead = Snapshot.EMPTY;
        return snapshot();
    }

    private Snapshot readNewest() {
        while (true) {
            long newestVersion = newestVersion();
            if (mayHaveBeenRepaired(newestVersion)) {
                newestRead = Snapshot.EMPTY;
            }
            Snapshot from = startingPoint();
            // A listing made during a commit can show the commit's checkpoint but miss its entry, so list again.
            if (newestVersion < from.version() && newestVersion() < from.version()) {
                from = withoutOwnEntry(from);
            }
            Snapshot head = from;
            if (newestVersion > from.version()) {
                EntryChain chain = EntryChain.read(layout, manifest.signer(), from, newestVersion);
                if (chain.overrulesStart() && newestRead.version() > 0) {
                    // This process read an entry that has since been lost. It must agree with those that could not.
                    newestRead = Snapshot.EMPTY;
                    continue;
                }
                head = chain.apply();
            }
            if (head.hasLostHead() && !followManifest(head)) {
                head = withManifestOfLostHead(head);
            }
            if (followManifest(head)) {
                newestRead = head;
                return head;
            }
            if (newestVersion() <= head.version()) {
                throw new TracevaultException(
                        layout.manifest() + " is not the one that " + layout.logEntry(head.version())
                                + " records: it is an old copy, or later log entries are missing; restore them from a backup");
            }
        }
    }

    private boolean mayHaveBeenRepaired(long newestVersion) {
        LogDamage damage = newestRead.logDamage();
        return (damage.hasGap()
                        && (newestVersion != newestRead.version()
                                || newestCheckpoint() >= damage.gaps().get(0).version()))
                || !damage.faults().stream().allMatch(fault -> fault.persists(layout));
    }

    /** The newest intact checkpoint, or the newest snapshot read so far if that is no older. */
    private Snapshot startingPoint() {
        List<LogFault> faults = new ArrayList<>();
        for (int index = checkpoints.size() - 1; index >= 0 && checkpoints.get(index) > newestRead.version(); index--) {
            Optional<Snapshot> intact =
                    Checkpoints.read(layout, manifest.signer(), checkpoints.get(index), faults::add);
            if (intact.isPresent()) {
                return intact.get().withFaults(faults);
            }
        }
        return newestRead.withFaults(faults);
    }

    /** A checkpoint stands in for its own entry. Without one, the log has been cut back under this process. */
    private Snapshot withoutOwnEntry(Snapshot head) {
        LogFault fault = LogFault.of(
                LogFault.Kind.ENTRY_IN_CHECKPOINT, head.version(), layout.logEntry(head.version()), Optional.empty());
        if (!checkpoints.contains(head.version())) {
            throw new TracevaultException(fault.describe() + "; restore it from a backup");
        }
        return head.withFaults(List.of(fault));
    }

    /**
     * The lost newest commit may have changed {@code vault.json}. That file is signed, so it is accepted if it cannot be
     * an earlier one. Every earlier one is named by an entry, except the very first if the first commit replaced it.
     */
    private Snapshot withManifestOfLostHead(Snapshot head) {
        Manifest stored = Manifest.read(layout);
        Collection<LogEntry> earlier = EntryChain.readHistory(layout, manifest.signer(), head)
                .entries()
                .values();
        boolean mayBeOld = earlier.size() < head.version() - 1
                || earlier.stream()
                        .anyMatch(entry -> entry.manifestDigest().equals(stored.digest())
                                || (entry.version() == 1 && entry.change().equals(Change.NONE) && stored.mayBeFirst()));
        return mayBeOld || !stored.signer().equals(manifest.signer()) ? head : head.withManifestDigest(stored.digest());
    }

    /** Checks every entry up to a snapshot's, their copies, and the checkpoints. */
    public synchronized LogCheck checkHistory(Snapshot head) {
        return LogCheck.check(layout, manifest.signer(), head, checkpoints, copies);
    }

    /**
     * Writes a checkpoint if one is due. The previous checkpoint is kept. Older ones are deleted, as are the copies of the
     * entries that both cover.
     */
    public synchronized void checkpointIfDue(SigningKey signing, Path draft) {
        Snapshot head = newestRead;
        if (head.logDamage().hasGap()) {
            return;
        }
        if (head.version() - newestCheckpoint() < CHECKPOINT_INTERVAL
                && (head.removedFiles().size() < CHECKPOINT_INTERVAL || head.version() == newestCheckpoint())) {
            return;
        }
        List<Boolean> exist = layout.store()
                .map(
                        head.removedFiles(),
                        file -> Files.exists(layout.staged(file)) || Files.exists(layout.placed(file)));
        newestRead = head.withRemoved(IntStream.range(0, exist.size())
                .filter(exist::get)
                .mapToObj(head.removedFiles()::get)
                .toList());
        // Sync the log first, or a power cut could leave a checkpoint whose entry is lost.
        DurableFiles.syncFolder(layout.log());
        layout.store().publish(layout.checkpoint(head.version()), draft, signing.sign(Checkpoints.toJson(newestRead)));
        DurableFiles.delete(draft);
        checkpoints.stream()
                .filter(version -> version < newestCheckpoint())
                .map(layout::checkpoint)
                .forEach(DurableFiles::delete);
        layout.store()
                .forEach(
                        copies.stream()
                                .filter(version -> version <= newestCheckpoint())
                                .map(layout::logEntryCopy)
                                .toList(),
                        DurableFiles::delete);
    }

    private long newestCheckpoint() {
        return checkpoints.isEmpty() ? 0 : checkpoints.get(checkpoints.size() - 1);
    }

    /** The manifest digest for the entry after {@code head}, if that commit leaves the manifest unchanged. */
    public String manifestDigestAt(Snapshot head) {
        return head.version() == 0 ? manifest.digest() : head.manifestDigest();
    }

    /**
     * Tries to add the entry that follows {@code head}, and then its copy. {@code drafts} names temporary files.
     *
     * @return false if another writer added that entry first
     */
    public boolean tryAppend(
            Snapshot head, Change change, String manifestDigest, SigningKey signing, Supplier<Path> drafts) {
        head.logDamage().recording(change.lost()).requireNoGap();
        LogEntry entry = new LogEntry(head.version() + 1, Instant.now(), head.headDigest(), manifestDigest, change);
        byte[] content = signing.sign(entry.toJson());
        if (!layout.store().publish(layout.logEntry(entry.version()), drafts.get(), content)) {
            return false;
        }
        try {
            // Sync the log first, or a power cut could leave a copy whose entry is lost.
            DurableFiles.syncFolder(layout.log());

            layout.store().publish(layout.logEntryCopy(entry.version()), drafts.get(), content);
        } catch (TracevaultException e) {
            // The commit has happened, and must not be reported as failed. An entry needs no copy to be valid.
        }
        return true;
    }

    private boolean followManifest(Snapshot head) {
        if (head.version() == 0 || head.manifestDigest().equals(manifest.digest())) {
            return true;
        }
        Optional<byte[]> content = ManifestDrafts.find(layout, head.manifestDigest());
        content.ifPresent(bytes -> manifest = Manifest.parse(bytes, layout));
        return content.isPresent();
    }

    private long newestVersion() {
        List<String> names = Layout.namesIn(layout.log());
        List<String> others =
                names.stream().filter(name -> !name.endsWith(".json")).toList();
        checkpoints = versionsAmong(others, CHECKPOINT);
        copies = versionsAmong(others, COPY);
        // tables/ is created only after the first entry. If it exists, so does that entry, even if the listing missed
        // it.
        return names.stream()
                .sorted(Comparator.reverseOrder())
                .filter(ENTRY_OR_COPY.asMatchPredicate())
                .mapToLong(CommitLog::versionOf)
                .findFirst()
                .orElseGet(() -> Files.isDirectory(layout.tables()) ? 1 : 0);
    }

    /** The versions of the files of one kind, oldest first. */
    private static List<Long> versionsAmong(List<String> names, Pattern kind) {
        return names.stream()
                .filter(kind.asMatchPredicate())
                .map(CommitLog::versionOf)
                .sorted()
                .toList();
    }

    private static long versionOf(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('.')));
    }
}
