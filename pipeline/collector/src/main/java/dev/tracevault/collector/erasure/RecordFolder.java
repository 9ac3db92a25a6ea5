package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.WaitingRecords;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.vault.folder.Layout;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A spool, or a server's audit journal: sealed logs of records, and a file {@code lock} that their writer holds while it
 * runs. Each log is replaced in one step, so a crash leaves it whole.
 */
final class RecordFolder {
    enum Kind {
        SPOOL,
        AUDIT_JOURNAL
    }

    private static final Pattern LOG = Pattern.compile(".+\\.(spool|state|aside|journal|damaged)");
    private static final String DRAFT = "forget.draft";
    private static final String LOCK = "lock";

    private final Kind kind;
    private final Path folder;
    private final VaultKeys keys;
    private final Supplier<BlockFilter> filters;
    private boolean hasKeptPosition;

    RecordFolder(Kind kind, Path folder, VaultKeys keys, Supplier<BlockFilter> filters) {
        this.kind = kind;
        this.folder = folder;
        this.keys = keys;
        this.filters = filters;
    }

    Kind kind() {
        return kind;
    }

    Path path() {
        return folder;
    }

    /** See {@link BlockFilter#hasKeptPosition}. It is known after a search. */
    boolean hasKeptPosition() {
        return hasKeptPosition;
    }

    /** Counts the records, and changes nothing. It is safe beside the folder's writer. */
    WaitingRecords search() {
        while (true) {
            try {
                return searchOnce();
            } catch (NoSuchFileException committed) {
                // The writer has removed a file, and what it held may be in a newer one.
            } catch (IOException e) {
                throw FileErrors.cannot("search", folder, e);
            }
        }
    }

    /** Takes the records out, unless the result says that the folder is in use. */
    WaitingRecords erase() {
        WaitingRecords found = search();
        if (found.isEmpty()) {
            return found;
        }
        try (FileChannel lock = openLock()) {
            if (!tryLock(lock)) {
                return new WaitingRecords(folder, found.records(), found.unreadableBytes(), true);
            }
            BlockFilter filter = filters.get();
            long unreadableBytes = 0;
            for (Path log : logs()) {
                unreadableBytes += rewrite(log, filter);
            }
            Files.deleteIfExists(folder.resolve(DRAFT));
            DurableFiles.syncFolder(folder);
            return new WaitingRecords(folder, filter.records, unreadableBytes, false);
        } catch (IOException e) {
            throw FileErrors.cannot("rewrite the files in", folder, e);
        }
    }

    private WaitingRecords searchOnce() throws IOException {
        BlockFilter filter = filters.get();
        // A draft that a killed erasure left is only a copy, but it may hold this erasure's value.
        long unreadableBytes = folder.resolve(DRAFT).toFile().length();
        long growingBytes = 0;
        for (Path log : logs()) {
            long rest = copy(log, filter, null);
            unreadableBytes += rest;
            growingBytes += log.toString().endsWith(".damaged") ? 0 : rest;
        }
        hasKeptPosition = filter.hasKeptPosition;
        boolean isInUse = (filter.records > 0 || unreadableBytes > 0) && isInUse();
        // A running writer's last block is often half written.
        return new WaitingRecords(folder, filter.records, unreadableBytes - (isInUse ? growingBytes : 0), isInUse);
    }

    /** Returns how many bytes could not be read, and so are left out. */
    private long rewrite(Path log, BlockFilter filter) throws IOException {
        Path draft = folder.resolve(DRAFT);
        long recordsBefore = filter.records;
        long unreadableBytes;
        try (SealedLog.Writer out = new SealedLog.Writer(draft, SealingKey.ofVault(keys))) {
            unreadableBytes = copy(log, filter, out);
            if (filter.records == recordsBefore && unreadableBytes == 0) {
                return 0;
            }
            out.sync();
        }
        // Only its owner can read the file, and root may be erasing for a collector that runs as another user.
        UserPrincipal owner = Files.getOwner(log);
        if (!owner.equals(Files.getOwner(draft))) {
            Files.setOwner(draft, owner);
        }
        Files.move(draft, log, StandardCopyOption.ATOMIC_MOVE);
        return unreadableBytes;
    }

    /** Filters a log's blocks, and returns how many bytes at its end cannot be read. */
    private long copy(Path log, BlockFilter filter, SealedLog.@Nullable Writer out) throws IOException {
        long size = Files.size(log);
        try (SealedLog.Reader reader = new SealedLog.Reader(log, KeyRing.ofVault(keys))) {
            try {
                for (byte[] block = reader.next(size); block != null; block = reader.next(size)) {
                    byte[] left = filter.filter(block);
                    if (out != null && left.length > 0) {
                        out.append(left);
                    }
                }
            } catch (SealDamageException countedBelow) {
                // Nothing can read the rest of the file, so it is given up.
            }
            return Math.max(0, size - reader.position());
        }
    }

    /** In this order, a spool's saved state comes before the segments that go on from it. */
    private List<Path> logs() {
        return Layout.namesIn(folder).stream()
                .filter(LOG.asMatchPredicate())
                .sorted()
                .map(folder::resolve)
                .toList();
    }

    private boolean isInUse() throws IOException {
        if (!Files.exists(folder.resolve(LOCK))) {
            return false;
        }
        try (FileChannel lock = openLock()) {
            return !tryLock(lock);
        }
    }

    private FileChannel openLock() throws IOException {
        return FileChannel.open(folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    private static boolean tryLock(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }
}
