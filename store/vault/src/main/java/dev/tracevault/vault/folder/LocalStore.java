package dev.tracevault.vault.folder;

import dev.tracevault.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The store for a vault on a local POSIX file system. */
final class LocalStore implements Store {
    @Override
    public Optional<byte[]> readIfPresent(Path file) {
        return DurableFiles.readIfPresent(file);
    }

    @Override
    public boolean publish(Path target, Path draft, byte[] content) {
        return DurableFiles.publish(target, draft, content);
    }

    @Override
    public void replace(Path source, Path target) throws IOException {
        move(source, target);
    }

    @Override
    public void move(Path source, Path target) throws IOException {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void createFolders(Collection<Path> folders) {
        DurableFiles.createFolders(folders);
    }

    @Override
    public Map<String, Boolean> entriesOf(Path folder) {
        return Layout.namesIn(folder).stream()
                .collect(Collectors.toMap(
                        name -> name, name -> Files.isDirectory(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)));
    }

    @Override
    public <T, R> List<R> map(List<T> items, Function<T, R> request) {
        return items.stream().map(request).toList();
    }
}
