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
 * An output that is written under a hidden name beside its target, and takes the target's name only once it is whole.
 * Otherwise it is removed, on Ctrl-C too.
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

    /** Where to write the file or folder. Create things there only within {@link #change}. */
    public Path path() {
        return path;
    }

    /** On Ctrl-C the other threads run on, and must neither add to a draft that is being removed nor publish it. */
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

    /** A folder that exists keeps its other files. */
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
            // The hook finds nothing left to do.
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
