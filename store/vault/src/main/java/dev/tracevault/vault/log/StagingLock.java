package dev.tracevault.vault.log;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.vault.folder.Layout;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A lock on {@code _staging/ID.lock}. It shows that a writer is alive, since the system drops it when the process dies.
 */
final class StagingLock implements StagingClaim {
    /** Closing any channel to a file drops the process's POSIX lock on it, so a held file must not be opened again. */
    private static final Set<String> HELD_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

    private final String id;
    private final Path file;
    private final FileChannel channel;

    private StagingLock(String id, Path file, FileChannel channel) {
        this.id = id;
        this.file = file;
        this.channel = channel;
    }

    /** Returns empty if another writer holds the lock. */
    static Optional<StagingLock> tryAcquire(Layout layout, String id) {
        if (!HELD_IN_THIS_PROCESS.add(id)) {
            return Optional.empty();
        }
        Path file = layout.staging().resolve(id + ".lock");
        StagingLock lock;
        try {
            lock = new StagingLock(id, file, FileChannel.open(file, CREATE, WRITE));
        } catch (IOException e) {
            HELD_IN_THIS_PROCESS.remove(id);
            throw FileErrors.cannot("write", file, e);
        }
        try {
            // Between opening and locking, another process may have judged the file abandoned and removed it.
            if (lock.channel.tryLock() != null && Files.exists(file)) {
                return Optional.of(lock);
            }
        } catch (IOException e) {
            lock.close();
            throw FileErrors.cannot("lock", file, e);
        }
        lock.close();
        return Optional.empty();
    }

    @Override
    public String id() {
        return id;
    }

    /** Never fails, as a lock cannot be taken from a living process. */
    @Override
    public void requireHeld() {}

    @Override
    public void remove() {
        DurableFiles.delete(file);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw FileErrors.cannot("unlock", file, e);
        } finally {
            HELD_IN_THIS_PROCESS.remove(id);
        }
    }
}
