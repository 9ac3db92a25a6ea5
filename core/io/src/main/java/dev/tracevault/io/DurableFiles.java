package dev.tracevault.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** File operations whose result survives a crash or a power cut. */
public final class DurableFiles {
    public static final FileAttribute<?> PRIVATE_FILE = permissions("rw-------");
    public static final FileAttribute<?> PRIVATE_FOLDER = permissions("rwx------");

    private DurableFiles() {}

    public static Optional<byte[]> readIfPresent(Path file) {
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    /** Creates a file and syncs its content. The caller syncs the folder. */
    public static void write(Path file, byte[] content, FileAttribute<?>... attributes) {
        try (FileChannel channel = FileChannel.open(file, Set.of(CREATE_NEW, WRITE), attributes)) {
            Channels.newOutputStream(channel).write(content);
            channel.force(true);
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    /**
     * Replaces {@code target} in one step, by way of the temporary file {@code draft}. Only the owner can read the
     * result.
     */
    public static void replace(Path target, Path draft, byte[] content) {
        delete(draft);
        write(draft, content, PRIVATE_FILE);
        try {
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw FileErrors.cannot("replace", target, e);
        }
        syncFolder(folderOf(target));
    }

    /**
     * Makes {@code target} appear whole or not at all, and never replaces it. The content is synced under the name
     * {@code draft} and then hard-linked, because a rename would overwrite. The caller removes the draft and syncs the
     * target's folder.
     *
     * @return false if the target already exists
     */
    public static boolean publish(Path target, Path draft, byte[] content, FileAttribute<?>... attributes) {
        write(draft, content, attributes);
        try {
            Files.createLink(target, draft);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw FileErrors.cannot("create (as a hard link)", target, e);
        }
    }

    /** Creates a file, whole or not at all, that only its owner can read. Returns false if it exists already. */
    public static boolean createPrivate(Path target, byte[] content) {
        Path folder = folderOf(target);
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new TracevaultException(
                    "cannot write " + target + ": " + folder + " is not a folder that you can write to");
        }
        Path draft = Path.of(target + "." + UUID.randomUUID() + ".tmp");
        try {
            return publish(target, draft, content, PRIVATE_FILE);
        } finally {
            delete(draft);
            syncFolder(folder);
        }
    }

    /** Creates the folders and their missing parents, then syncs each folder that gained an entry. */
    public static void createFolders(Collection<Path> folders, FileAttribute<?>... attributes) {
        Set<Path> changed = new LinkedHashSet<>();
        for (Path folder : folders) {
            for (Path missing = folder.toAbsolutePath(); !Files.exists(missing); missing = folderOf(missing)) {
                changed.add(folderOf(missing));
            }
            try {
                if (!Files.isDirectory(folder)) {
                    Files.createDirectories(folder, attributes);
                }
            } catch (IOException e) {
                throw FileErrors.cannot("create the folder", folder, e);
            }
        }
        changed.forEach(DurableFiles::syncFolder);
    }

    /**
     * Syncs a local folder. A remote one needs no sync, as Hadoop's file systems confirm a change only once it is
     * durable.
     */
    public static void syncFolder(Path folder) {
        if (!folder.getFileSystem().equals(FileSystems.getDefault())) {
            return;
        }
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        } catch (IOException e) {
            throw FileErrors.cannot("sync the folder", folder, e);
        }
    }

    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw FileErrors.cannot("remove", file, e);
        }
    }

    public static Path folderOf(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    private static FileAttribute<?> permissions(String mode) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
    }
}
