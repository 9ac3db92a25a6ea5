package dev.tracevault.vault.folder;

import dev.tracevault.filesystem.RemoteFiles;
import dev.tracevault.io.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The store for a vault on HDFS or S3. */
public final class RemoteStore implements Store {
    private static final int MAX_REQUESTS = 16;

    @Override
    public Optional<byte[]> readIfPresent(Path file) {
        try {
            return RemoteFiles.readIfPresent(file);
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    @Override
    public boolean publish(Path target, Path draft, byte[] content) {
        try {
            return RemoteFiles.createIfAbsent(target, draft, content);
        } catch (IOException e) {
            throw FileErrors.cannot("write", target, e);
        }
    }

    @Override
    public void replace(Path source, Path target) throws IOException {
        RemoteFiles.replace(source, target);
    }

    /** Never replaces the target, because a writer that was presumed dead may be moving the same file. */
    @Override
    public void move(Path source, Path target) throws IOException {
        try {
            Files.move(source, target);
        } catch (IOException e) {
            // On S3 a move is a copy and then a delete, and a copy appears whole. If the target exists, only the delete
            // is left to do.
            if (!Files.isRegularFile(target)) {
                throw e;
            }
            Files.deleteIfExists(source);
        }
    }

    /** Checks that the store can hold a vault, and creates the folders on HDFS. S3 has no folders. */
    @Override
    public void createFolders(Collection<Path> folders) {
        for (Path folder : folders) {
            try {
                RemoteFiles.requireSharable(folder);
                if (RemoteFiles.isOnHdfs(folder)) {
                    Files.createDirectories(folder);
                }
            } catch (IOException e) {
                throw FileErrors.cannot("create the folder", folder, e);
            }
        }
    }

    @Override
    public Map<String, Boolean> entriesOf(Path folder) {
        return attributesIn(folder).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().isDirectory()));
    }

    public static Map<String, BasicFileAttributes> attributesIn(Path folder) {
        try {
            return RemoteFiles.list(folder);
        } catch (IOException e) {
            throw FileErrors.cannot("list", folder, e);
        }
    }

    @Override
    public <T, R> List<R> map(List<T> items, Function<T, R> request) {
        if (items.size() < 2) {
            return items.stream().map(request).toList();
        }
        ExecutorService pool = Executors.newFixedThreadPool(MAX_REQUESTS);
        try {
            List<CompletableFuture<R>> answers = items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> request.apply(item), pool))
                    .toList();
            return answers.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        } finally {
            pool.shutdownNow();
        }
    }
}
