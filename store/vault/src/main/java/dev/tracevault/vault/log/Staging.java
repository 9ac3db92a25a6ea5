package dev.tracevault.vault.log;

import dev.tracevault.filesystem.UnconfirmedWriteException;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.DamagedFiles;
import dev.tracevault.vault.folder.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One writer's files in {@code _staging/}. Their names all start with the writer's id. */
public final class Staging implements AutoCloseable {
    private static final Pattern NAME =
            Pattern.compile("([0-9a-f]{32})(-[0-9]+\\.(orc|sealed|json|correcting|vault\\.json)|\\.(lock|lease|beat))");

    private static final String CORRECTING = ".correcting";

    private final Layout layout;
    private final CommitLog log;
    private final StagingClaim claim;
    private final AtomicInteger fileCount = new AtomicInteger();
    private boolean commitInDoubt;
    private boolean mayHaveCommitted;

    private Staging(Layout layout, CommitLog log, StagingClaim claim) {
        this.layout = layout;
        this.log = log;
        this.claim = claim;
    }

    public static Staging begin(Layout layout, CommitLog log) {
        layout.store().createFolders(List.of(layout.staging()));
        while (true) {
            String id = UUID.randomUUID().toString().replace("-", "");
            if (!layout.isLocal()) {
                return new Staging(layout, log, StagingLease.acquire(layout, id));
            }
            Optional<StagingLock> lock = StagingLock.tryAcquire(layout, id);
            if (lock.isPresent()) {
                return new Staging(layout, log, lock.get());
            }
        }
    }

    /** Begins staging, after finishing or removing whatever dead writers have left behind. */
    public static Staging beginCommit(Layout layout, CommitLog log, SigningKey signing) {
        layout.store().createFolders(List.of(layout.log()));
        Staging staging = begin(layout, log);
        try {
            if (staging.claim instanceof StagingLease lease) {
                staging.recoverExpired(lease, signing);
            } else {
                staging.recoverUnlocked();
            }
            return staging;
        } catch (RuntimeException e) {
            try (staging) {
                staging.claim.remove();
            } catch (RuntimeException again) {
                e.addSuppressed(again);
            }
            throw e;
        }
    }

    /** The id of the writer that a file in staging belongs to. */
    static Optional<String> idOf(String name) {
        return Optional.of(NAME.matcher(name)).filter(Matcher::matches).map(match -> match.group(1));
    }

    private void recoverUnlocked() {
        Layout.namesIn(layout.staging()).stream()
                .flatMap(name -> idOf(name).stream())
                .distinct()
                .forEach(id -> StagingLock.tryAcquire(layout, id).ifPresent(this::settleAbandoned));
    }

    private void recoverExpired(StagingLease own, SigningKey signing) {
        List<StagingLease> revoked = own.revokeExpired();
        if (!revoked.isEmpty()) {
            // Fill the log's next place with an empty commit, so that no revoked writer can still commit. If another
            // writer takes that place first, the effect is the same.
            Snapshot head = log.snapshot();
            if (head.logDamage().hasGap()) {
                // Nothing can be committed yet. A writer after the repair will revoke these claims again.
                revoked.forEach(StagingLease::close);
                return;
            }
            log.tryAppend(head, Change.NONE, log.manifestDigestAt(head), signing, this::newDraft);
            revoked.forEach(this::settleAbandoned);
        }
    }

    private void settleAbandoned(StagingClaim taken) {
        try (Staging abandoned = new Staging(layout, log, taken)) {
            // Take a new snapshot, as only one taken after the writer's death is sure to include its commit.
            Snapshot newest = log.snapshot();
            abandoned.mayHaveCommitted = true;
            if (isCorrectionAnnounced(layout)) {
                DamagedFiles.add(layout, newest.setAside());
            }
            abandoned.settle(newest, newest.removedFiles());
        }
    }

    /**
     * Tries to add the log entry that follows {@code head}. The claim is checked after {@code head} was read, and a
     * writer that revokes a claim fills the log's next place before it removes any file. So however long this writer is
     * delayed, either its entry comes first and its files are kept, or its entry is refused.
     *
     * @return false if another writer added that entry first
     */
    public boolean tryCommit(Snapshot head, Change change, String manifestDigest, SigningKey signing) {
        claim.requireHeld();
        try {
            mayHaveCommitted = log.tryAppend(head, change, manifestDigest, signing, this::newDraft);
            return mayHaveCommitted;
        } catch (TracevaultException e) {
            if (!(e.getCause() instanceof UnconfirmedWriteException)) {
                throw e;
            }
            commitInDoubt = true;
            throw new TracevaultException(
                    e.getMessage() + "\nThe store may still have made the commit, in full;"
                            + " 'tracevault status' shows the last one. Ingesting the same files again adds nothing twice.",
                    e);
        }
    }

    public String id() {
        return claim.id();
    }

    public Path newDataFile() {
        return newFile(".orc");
    }

    public Path newEvidence() {
        return newFile(".sealed");
    }

    public Path newManifestDraft() {
        return newFile(ManifestDrafts.SUFFIX);
    }

    /** Tells other processes, until this writer is settled, that it is correcting rows. */
    public void announceCorrection() {
        Path notice = newFile(CORRECTING);
        layout.store().publish(notice, newDraft(), new byte[0]);
    }

    public static boolean isCorrectionAnnounced(Layout layout) {
        return Layout.namesIn(layout.staging()).stream().anyMatch(name -> name.endsWith(CORRECTING));
    }

    public Path newDraft() {
        return newFile(".json");
    }

    /** Mends a file of the log from its intact twin, or deletes a checkpoint. A lost entry cannot be mended. */
    public void mend(LogFault fault) {
        switch (fault.kind()) {
            case ENTRY_WITH_COPY -> overwrite(fault.file(), layout.logEntryCopy(fault.version()));
            case COPY -> overwrite(fault.file(), layout.logEntry(fault.version()));
            case CHECKPOINT -> DurableFiles.delete(fault.file());
            case LOST_ENTRY, ENTRY_IN_CHECKPOINT -> throw new IllegalArgumentException(fault.describe());
        }
    }

    /** An entry's place is never left empty, or a delayed writer could take it. */
    private void overwrite(Path target, Path twin) {
        byte[] content = layout.store()
                .readIfPresent(twin)
                .orElseThrow(() -> new TracevaultException(twin + " has just gone; run the command again"));
        if (!layout.store().publish(target, newDraft(), content)) {
            Path draft = newDraft();
            layout.store().publish(draft, newDraft(), content);
            try {
                layout.store().replace(draft, target);
            } catch (IOException e) {
                throw FileErrors.cannot("replace", target, e);
            }
        }
        DurableFiles.syncFolder(DurableFiles.folderOf(target));
    }

    /**
     * Moves this writer's committed files into place, and deletes its other files and those in {@code removed}. The
     * claim is removed last, so that the next writer repeats these steps if this one dies.
     */
    public void settle(Snapshot newest, List<DataFile> removed) {
        if (commitInDoubt) {
            // The log entry may still arrive, so keep the files. The writer that revokes the claim will rule that out.
            return;
        }
        if (mayHaveCommitted && newest.logDamage().hasGap()) {
            // The lost entry may be this writer's, and may yet be restored from a backup.
            return;
        }
        List<String> staged = Layout.namesIn(layout.staging());
        ManifestDrafts.finishMove(layout, newest, staged);
        Set<String> names = staged.stream()
                .filter(name -> name.startsWith(id() + "-"))
                .collect(Collectors.toCollection(HashSet::new));
        List<DataFile> committed = newest.allFiles().stream()
                .filter(file -> names.contains(file.name()))
                .toList();
        committed.forEach(file -> names.remove(file.name()));
        layout.store().forEach(names.stream().map(layout.staging()::resolve).toList(), DurableFiles::delete);
        if (!committed.isEmpty()) {
            moveIntoPlace(committed);
        }
        if (!removed.isEmpty()) {
            delete(removed);
        }
        claim.remove();
    }

    /** Releases the claim. Any files that have not been settled are left for the next writer to settle. */
    @Override
    public void close() {
        claim.close();
    }

    private Path newFile(String suffix) {
        return layout.staging().resolve(id() + "-" + fileCount.getAndIncrement() + suffix);
    }

    private void moveIntoPlace(List<DataFile> files) {
        // Sync the log first, or a power cut could leave a file in tables/ whose log entry is lost.
        DurableFiles.syncFolder(layout.log());
        Set<Path> folders =
                files.stream().map(layout::placed).map(DurableFiles::folderOf).collect(Collectors.toSet());
        layout.store().createFolders(folders);
        layout.store().forEach(files, file -> {
            try {
                layout.store().move(layout.staged(file), layout.placed(file));
            } catch (IOException e) {
                // The move may fail because a later commit has already removed the file.
                if (!log.snapshot().hasRemoved(file.path())) {
                    throw FileErrors.cannot("move a committed file to", layout.placed(file), e);
                }
            }
        });
        folders.forEach(DurableFiles::syncFolder);
        if (!layout.isLocal()) {
            // On S3, a slow copy can recreate a file that a later commit has deleted, so delete such files again.
            Snapshot newest = log.snapshot();
            delete(files.stream().filter(file -> newest.hasRemoved(file.path())).toList());
        }
    }

    private void delete(List<DataFile> removed) {
        // Sync the log first, or a power cut could bring back a snapshot whose files are deleted.
        DurableFiles.syncFolder(layout.log());
        Set<String> remains = Set.copyOf(Layout.namesIn(layout.damaged()));
        layout.store().forEach(removed, file -> {
            // Delete the staged copy first, so that a file which its writer is still moving cannot be missed.
            DurableFiles.delete(layout.staged(file));
            DurableFiles.delete(layout.placed(file));
            if (remains.contains(file.name())) {
                DurableFiles.delete(layout.setAside(file));
            }
        });
        removed.stream()
                .map(layout::placed)
                .map(DurableFiles::folderOf)
                .distinct()
                .filter(folder -> layout.isLocal() && Files.isDirectory(folder))
                .forEach(DurableFiles::syncFolder);
    }
}
