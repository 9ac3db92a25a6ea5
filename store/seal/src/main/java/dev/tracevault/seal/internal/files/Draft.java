package dev.tracevault.seal.internal.files;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An output that is written under a hidden name beside its target, and renamed to the target once it is complete. An
 * incomplete draft is removed, even after Ctrl-C.
 */
public final class Draft implements AutoCloseable {
    private final Path target;
    private final Path path;
    private final boolean replace;
    private final Thread cleanup = new Thread(this::remove);
    private final ReadWriteLock removal = new ReentrantReadWriteLock();
    private boolean isRemoved;

    private Draft(Path target, boolean replace) {
        this.target = target;
        this.replace = replace;
        this.path = target.toAbsolutePath().normalize().resolveSibling(".tracevault-" + UUID.randomUUID() + ".part");
        Runtime.getRuntime().addShutdownHook(cleanup);
    }

    public static Draft of(Path target, boolean replace) {
        if (!replace && Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw exists(target);
        }
        return new Draft(target, replace);
    }

    /** Where to write the file or folder. Create files there only inside {@link #change}. */
    public Path path() {
        return path;
    }

    /**
     * Runs an action that changes the draft, unless the draft has been removed. Other threads keep running after
     * Ctrl-C, and must not add to the draft or publish it.
     */
    public <T> T change(Supplier<T> action) {
        removal.readLock().lock();
        try {
            if (isRemoved) {
                throw new TracevaultException("interrupted, so " + target + " was not written");
            }
            return action.get();
        } finally {
            removal.readLock().unlock();
        }
    }

    /** Moves the draft to its target. If the target is an existing folder, its other files stay. */
    public void publish() {
        DurableFiles.syncFolder(DurableFiles.folderOf(change(this::moveToTarget)));
    }

    private Path moveToTarget() {
        try {
            if (replace && Files.isDirectory(path) && Files.isDirectory(target)) {
                mergeFolder();
            } else if (replace) {
                Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.move(path, target);
            }
        } catch (FileAlreadyExistsException e) {
            throw exists(target);
        } catch (IOException e) {
            throw FileErrors.cannot("write", target, e);
        }
        return path;
    }

    @Override
    public void close() {
        remove();
        try {
            Runtime.getRuntime().removeShutdownHook(cleanup);
        } catch (IllegalStateException shuttingDown) {
            // The shutdown hook still runs, but finds nothing left to remove.
        }
    }

    static FileAttribute<?>[] permissions(boolean secret, FileAttribute<?> forSecrets) {
        return secret ? new FileAttribute<?>[] {forSecrets} : new FileAttribute<?>[0];
    }

    private void mergeFolder() throws IOException {
        for (Path entry : entries()) {
            Path merged = target.resolve(path.relativize(entry));
            if (Files.isDirectory(entry)) {
                Files.createDirectories(merged);
            } else {
                Files.move(entry, merged, StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private void remove() {
        removal.writeLock().lock();
        try {
            isRemoved = true;
            if (Files.exists(path)) {
                entries().stream().sorted(Comparator.reverseOrder()).forEach(DurableFiles::delete);
            }
        } catch (IOException e) {
            throw FileErrors.cannot("remove", path, e);
        } finally {
            removal.writeLock().unlock();
        }
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> entries = Files.walk(path)) {
            return entries.toList();
        }
    }

    private static TracevaultException exists(Path target) {
        return new TracevaultException(target + " exists already; add --force to overwrite it");
    }
}
