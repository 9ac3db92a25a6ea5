package dev.tracevault.vault;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.CheckedFile;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.FileReader;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.Store;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * The result of checking every file of a vault against its log. The check needs no key.
 *
 * @param heads the digest of every commit
 * @param problems a message for each damaged, missing or unexpected file
 */
public record Verification(Snapshot snapshot, List<String> heads, long files, long bytes, List<String> problems) {
    /** Receives the progress of the check, from any thread. */
    public interface Listener {
        void checked(long doneBytes, long totalBytes);
    }

    static Verification run(Layout layout, CommitLog log, Listener listener) {
        // List the files before reading the log. A file is put in place only after its commit, so the snapshot then
        // covers every listed file that a writer added.
        Set<Path> unexplained = filesUnder(layout.store(), layout.tables());
        unexplained.addAll(filesUnder(layout.store(), layout.evidence()));
        Snapshot snapshot = log.snapshot();
        List<DataFile> files = Stream.concat(
                        snapshot.allFiles().stream(),
                        snapshot.removedFiles().stream().filter(file -> unexplained.contains(layout.placed(file))))
                .toList();
        files.stream().map(layout::placed).forEach(unexplained::remove);
        long total = files.stream().mapToLong(DataFile::bytes).sum();
        AtomicLong done = new AtomicLong();
        List<String> problems = Stream.concat(
                        files.parallelStream()
                                .flatMap(
                                        file -> check(
                                                layout,
                                                log,
                                                file,
                                                bytes -> listener.checked(done.addAndGet(bytes), total))
                                                .stream()),
                        unexplained.stream()
                                .map(file -> file
                                        + " is in no commit: it was planted, or the newest log entries are missing"))
                .toList();
        return new Verification(snapshot, log.checkHistory(snapshot), files.size(), total, problems);
    }

    /** Checks the staged copy and the final one, as queries prefer the first and other programs see only the second. */
    private static Optional<String> check(Layout layout, CommitLog log, DataFile file, LongConsumer progress) {
        boolean found = false;
        for (Path path : List.of(layout.staged(file), layout.placed(file))) {
            try (RandomInput input = path.equals(layout.staged(file))
                    ? DataFileOpener.openStaged(layout, file)
                    : RandomInput.open(path)) {
                new CheckedFile(input, file).checkAll(progress);
                found = true;
            } catch (NoSuchFileException e) {
                // The file has to be in only one of the two places.
            } catch (IOException | TracevaultException e) {
                return Optional.ofNullable(FileReader.unreadable(path, e).getMessage());
            }
        }
        return found || log.snapshot().hasRemoved(file.path())
                ? Optional.empty()
                : Optional.of(layout.placed(file) + " is missing; restore it from a backup");
    }

    private static Set<Path> filesUnder(Store store, Path folder) {
        Set<Path> files = new TreeSet<>();
        store.entriesOf(folder).forEach((name, isFolder) -> {
            Path path = folder.resolve(name);
            if (isFolder) {
                files.addAll(filesUnder(store, path));
            } else if (!name.startsWith(
                    ".")) { // Hidden files are ignored, because desktops create them and neither Hive nor Spark reads
                // them.
                files.add(path);
            }
        });
        return files;
    }
}
