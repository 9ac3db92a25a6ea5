package dev.tracevault.vault.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The file operations of a commit that differ between a local disk and HDFS or S3. */
public interface Store {
    Optional<byte[]> readIfPresent(Path file);

    /**
     * Makes {@code target} appear whole or not at all, and never replaces it. The caller removes {@code draft}.
     *
     * @return false if the target already exists
     */
    boolean publish(Path target, Path draft, byte[] content);

    /** Moves a small file over another. Readers always find the target, in its old or its new version. */
    void replace(Path source, Path target) throws IOException;

    /** Moves a file whose content never changes. At every moment the file is in at least one of the two places. */
    void move(Path source, Path target) throws IOException;

    void createFolders(Collection<Path> folders);

    /** The names in a folder, each with whether it is a folder itself. */
    Map<String, Boolean> entriesOf(Path folder);

    /** Makes one request for each item, in parallel on a remote store. The results are in the order of the items. */
    <T, R> List<R> map(List<T> items, Function<T, R> request);

    default <T> void forEach(List<T> items, Consumer<T> request) {
        map(items, item -> {
            request.accept(item);
            return item;
        });
    }
}
