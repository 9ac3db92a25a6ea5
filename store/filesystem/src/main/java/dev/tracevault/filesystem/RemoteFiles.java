package dev.tracevault.filesystem;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * Atomic operations for writers that share a folder on HDFS or S3. On HDFS they rely on atomic renames. S3 has none, so
 * there they rely on conditional puts, and on objects appearing whole.
 */
public final class RemoteFiles {
    private static final int ATTEMPTS = 5;

    private RemoteFiles() {}

    public static boolean isOnHdfs(Path file) throws IOException {
        return HadoopCalls.on(file, (client, path) -> client instanceof DistributedFileSystem);
    }

    /** Fails unless the store offers what {@link #createIfAbsent} and {@link #replace} need. It writes nothing. */
    public static void requireSharable(Path folder) throws IOException {
        if (!isOnHdfs(folder) && !ConditionalPuts.areOffered(folder)) {
            throw new TracevaultException("cannot write a vault at " + folder
                    + ": writers could overwrite each other's commits there; use a local folder, hdfs://, or s3a://"
                    + " with fs.s3a.create.conditional.enabled left on");
        }
    }

    /**
     * Tests, on an empty file that the caller owns, whether the store enforces conditional puts. Some imitations of S3
     * do not.
     */
    public static boolean refusesToOverwrite(Path emptyFile) throws IOException {
        return isOnHdfs(emptyFile) || ConditionalPuts.areEnforced(emptyFile);
    }

    /** A folder's entries by name, in one request; none if it does not exist. */
    public static Map<String, BasicFileAttributes> list(Path folder) throws IOException {
        Map<String, BasicFileAttributes> entries = new TreeMap<>();
        try {
            FileStatus[] statuses = HadoopCalls.list(folder);
            for (FileStatus status : statuses) {
                entries.put(status.getPath().getName(), new HadoopAttributes(status));
            }
            return entries;
        } catch (NoSuchFileException e) {
            return Map.of();
        }
    }

    /** Reads one whole version of a small file that other writers may replace or remove meanwhile. */
    public static Optional<byte[]> readIfPresent(Path file) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try (InputStream in = Files.newInputStream(file)) {
                try {
                    return Optional.of(in.readAllBytes());
                } catch (IOException perhapsReplaced) {
                    if (attempt == ATTEMPTS) {
                        throw HadoopCalls.translate(file, perhapsReplaced);
                    }
                }
            } catch (NoSuchFileException e) {
                return Optional.empty();
            }
        }
    }

    /**
     * Makes {@code target} appear whole or not at all, and never replaces it. The caller removes {@code draft} if it
     * remains.
     *
     * @return false if the target exists with other content
     * @throws UnconfirmedWriteException if the target may have been created, or may still be
     */
    public static boolean createIfAbsent(Path target, Path draft, byte[] content) throws IOException {
        boolean renames = isOnHdfs(target);
        if (renames) {
            Files.write(draft, content, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
        }
        for (int attempt = 1; ; attempt++) {
            try {
                if (renames) {
                    Files.move(draft, target);
                } else {
                    ConditionalPuts.create(target, content);
                }
                return true;
            } catch (AccessDeniedException e) {
                throw e;
            } catch (IOException failure) {
                // If an answer is lost, the request is retried and fails because it had succeeded. The content tells
                // whether it did.
                Optional<byte[]> found = readAfter(failure, target);
                if (found.isPresent()) {
                    return Arrays.equals(found.get(), content);
                }
                // S3 may refuse a put while another writer's is under way, so try again.
                if (attempt == ATTEMPTS) {
                    throw new UnconfirmedWriteException(target, failure);
                }
            }
        }
    }

    /**
     * Moves a small file over another, which readers never find missing. As with a rename, a delayed caller cannot
     * overwrite later changes once another writer has moved the same source.
     */
    public static void replace(Path source, Path target) throws IOException {
        if (isOnHdfs(target)) {
            Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
            return;
        }
        for (int attempt = 1; ; attempt++) {
            // Get the version first. If the source still exists afterwards, that version of the target is no newer than
            // the source.
            String version = ConditionalPuts.versionOf(target);
            byte[] content = readIfPresent(source).orElseThrow(() -> new NoSuchFileException(source.toString()));
            try {
                ConditionalPuts.replace(target, version, content);
                Files.deleteIfExists(source);
                return;
            } catch (IOException perhapsOvertaken) {
                if (attempt == ATTEMPTS) {
                    throw perhapsOvertaken;
                }
            }
        }
    }

    private static Optional<byte[]> readAfter(IOException failure, Path target) throws UnconfirmedWriteException {
        try {
            return readIfPresent(target);
        } catch (IOException e) {
            failure.addSuppressed(e);
            throw new UnconfirmedWriteException(target, failure);
        }
    }
}
