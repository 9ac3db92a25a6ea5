package dev.tracevault.vault.log;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The numbered entries in {@code log/}, and the manifest that the newest entry records. A commit takes effect at the
 * instant its entry appears. Thread-safe.
 */
public final class CommitLog {
    private static final Pattern ENTRY_NAME = Pattern.compile("[0-9]{10}\\.json");

    private static final int ENTRIES_PER_FETCH = 128;

    /** A checkpoint is due after this many commits, or after this many files have been removed. */
    private static final int CHECKPOINT_INTERVAL = 100;

    private final Layout layout;
    private final @Nullable RollbackGuard rollbacks;
    private volatile Manifest manifest;
    private Snapshot newestRead = Snapshot.EMPTY;
    private List<Long> checkpoints = List.of();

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

    private Snapshot readNewest() {
        while (true) {
            long newestVersion = newestVersion();
            Snapshot from = newestCheckpoint() > newestRead.version()
                    ? Checkpoints.read(layout, manifest.signer(), newestCheckpoint())
                            .orElse(newestRead)
                    : newestRead;
            // A listing made during a commit can show the commit's checkpoint but miss its entry, so list again.
            if (newestVersion < from.version() && newestVersion() < from.version()) {
                throw missing(from.version());
            }
            Snapshot head = newestVersion > from.version() ? advance(from, newestVersion, digest -> {}) : from;
            if (followManifest(head)) {
                newestRead = head;
                return head;
            }
            if (newestVersion() == head.version()) {
                throw new TracevaultException(
                        layout.manifest() + " is not the one that " + layout.logEntry(head.version())
                                + " records: it is an old copy, or later log entries are missing; restore them from a backup");
            }
        }
    }

    /** Checks every entry up to a snapshot's, and the checkpoints among them. Returns the entries' digests. */
    public synchronized List<String> checkHistory(Snapshot head) {
        Deque<String> digests = new ArrayDeque<>();
        if (head.version() > 0) {
            advance(Snapshot.EMPTY, head.version(), digests::addFirst);
        }
        List<String> byVersion = List.copyOf(digests);
        for (long version : checkpoints) {
            if (version <= head.version()
                    && Checkpoints.read(layout, manifest.signer(), version)
                            .filter(copy -> !copy.headDigest().equals(byVersion.get((int) version - 1)))
                            .isPresent()) {
                throw altered(version, "it is not the one that " + layout.checkpoint(version) + " records");
            }
        }
        return byVersion;
    }

    /** Writes a checkpoint if one is due. The previous checkpoint is kept, and older ones are deleted. */
    public synchronized void checkpointIfDue(SigningKey signing, Path draft) {
        Snapshot head = newestRead;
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
    }

    private long newestCheckpoint() {
        return checkpoints.isEmpty() ? 0 : checkpoints.get(checkpoints.size() - 1);
    }

    /** The manifest digest for the entry after {@code head}, if that commit leaves the manifest unchanged. */
    public String manifestDigestAt(Snapshot head) {
        return head.version() == 0 ? manifest.digest() : head.manifestDigest();
    }

    /**
     * Tries to add the entry that follows {@code head}, using {@code draft} as its temporary file.
     *
     * @return false if another writer added that entry first
     */
    public boolean tryAppend(Snapshot head, Change change, String manifestDigest, SigningKey signing, Path draft) {
        LogEntry entry = new LogEntry(head.version() + 1, Instant.now(), head.headDigest(), manifestDigest, change);
        return layout.store().publish(layout.logEntry(entry.version()), draft, signing.sign(entry.toJson()));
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
        checkpoints = Checkpoints.versionsAmong(
                names.stream().filter(name -> !name.endsWith(".json")).toList());
        // tables/ is created only after the first entry. If it exists, so does that entry, even if the listing missed
        // it.
        return names.stream()
                .sorted(Comparator.reverseOrder())
                .filter(ENTRY_NAME.asMatchPredicate())
                .mapToLong(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
                .findFirst()
                .orElseGet(() -> Files.isDirectory(layout.tables()) ? 1 : 0);
    }

    /**
     * Applies the entries after {@code from}, checking them from the newest backwards. The newest is checked by its
     * signature and each other one by the digest in its successor, so the first to fail is the one that was altered.
     * Entries are opened by number, because a listing made during commits can miss some.
     */
    private Snapshot advance(Snapshot from, long newestVersion, Consumer<String> digestsNewestFirst) {
        Deque<LogEntry> entries = new ArrayDeque<>();
        String headDigest = "";
        Deque<Optional<byte[]>> fetched = new ArrayDeque<>();
        for (long version = newestVersion; version > from.version(); version--) {
            if (fetched.isEmpty()) {
                fetched.addAll(fetch(version, Math.min(ENTRIES_PER_FETCH, version - from.version())));
            }
            Optional<byte[]> found = fetched.removeFirst();
            if (found.isEmpty()) {
                throw missing(version);
            }
            byte[] content = found.get();
            String digest = Digests.sha256Hex(content);
            digestsNewestFirst.accept(digest);
            if (entries.isEmpty()) {
                if (!manifest.signer().hasSigned(content)) {
                    throw altered(version, "it lacks the vault's signature");
                }
                headDigest = digest;
            } else {
                requireLink(version, digest, entries.getFirst());
            }
            entries.addFirst(LogEntry.parse(content, layout.logEntry(version), version));
        }
        requireLink(from.version(), from.headDigest(), entries.getFirst());
        return from.after(List.copyOf(entries), headDigest);
    }

    private void requireLink(long version, String digest, LogEntry next) {
        if (!digest.equals(next.previousDigest())) {
            throw altered(version, "it is not the one that the next entry follows");
        }
    }

    private List<Optional<byte[]>> fetch(long newestVersion, long count) {
        List<Path> files = LongStream.range(0, count)
                .mapToObj(back -> layout.logEntry(newestVersion - back))
                .toList();
        return layout.store().map(files, layout.store()::readIfPresent);
    }

    private TracevaultException altered(long version, String how) {
        return JsonObject.damaged("the log entry " + layout.logEntry(version), how);
    }

    private TracevaultException missing(long version) {
        return new TracevaultException(
                "the log entry " + layout.logEntry(version) + " is missing; restore it from a backup");
    }
}
