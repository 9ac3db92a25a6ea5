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
 * @param problems a message for each damaged, missing, unreadable or unexpected file
 * @param damaged the committed files that are missing or do not match their digests. A file that could not be read, as
 *     when a server is down, is not among them
 */
public record Verification(Snapshot snapshot, List<String> heads, long files, long bytes, List<String> problems, List<DataFile> damaged) {
    private record Fault(DataFile file, String message, boolean isDamage) {}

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
        List<Fault> faults = files.parallelStream()
                .flatMap(file -> check(layout, log, file, bytes -> listener.checked(done.addAndGet(bytes), total)).stream())
                .toList();
        List<DataFile> damaged = faults.stream()
                .filter(fault -> fault.isDamage() && !snapshot.hasRemoved(fault.file().path()))
                .map(Fault::file)
                .toList();
        List<String> problems = Stream.concat(
                        faults.stream().map(Fault::message),
                        unexplained.stream()
                                .map(file -> file
                                        + " is in no commit: it was planted, or the newest log entries are missing"))
                .toList();
        return new Verification(snapshot, log.checkHistory(snapshot), files.size(), total, problems, damaged);
    }

    /** Checks the staged copy and the final one, as queries prefer the first and other programs see only the second. */
    private static Optional<Fault> check(Layout layout, CommitLog log, DataFile file, LongConsumer progress) {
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
                return Optional.of(new Fault(file, String.valueOf(FileReader.unreadable(path, e).getMessage()), e instanceof TracevaultException));
            }
        }
        return found || log.snapshot().hasRemoved(file.path())
                ? Optional.empty()
                : Optional.of(new Fault(file, layout.placed(file) + " is missing; restore it from a backup", true));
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
