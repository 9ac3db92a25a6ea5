package dev.tracevault.vault;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.CheckedFile;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.FileReader;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.Store;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.LogCheck;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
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
 * @param faults the files that are not as the log says
 */
public record Verification(Snapshot snapshot, LogCheck history, long files, long bytes, List<Fault> faults) {
    /** Receives the progress of the check, from any thread. */
    public interface Listener {
        void checked(long doneBytes, long totalBytes);
    }

    /** Something that is wrong with one file. */
    public sealed interface Fault {
        String message();
    }

    /** A committed file that is missing, or does not match its digests. */
    record Damaged(DataFile file, String message) implements Fault {}

    /** A file that could not be read, as when a server is down. It may well be intact. */
    record Unreadable(String message) implements Fault {}

    /** A file that other programs would read, although the log does not list it. */
    record Unlisted(Path path, String message) implements Fault {}

    /** A file that is set aside, but is in its old place. */
    record Returned(String message) implements Fault {}

    /** The digest of every commit. */
    public List<String> heads() {
        return history.digests();
    }

    /** A message for each damaged, missing, unreadable or unexpected file. */
    public List<String> problems() {
        return Stream.concat(
                        history.faults().stream().map(LogFault::message),
                        faults.stream().map(Fault::message))
                .toList();
    }

    /** The committed files that are missing or do not match their digests. */
    public List<DataFile> damaged() {
        return faults(Damaged.class).map(Damaged::file).toList();
    }

    <T extends Fault> Stream<T> faults(Class<T> kind) {
        return faults.stream().filter(kind::isInstance).map(kind::cast);
    }

    static Verification run(Layout layout, CommitLog log, Listener listener) {
        // List the files before reading the log. A file is put in place only after its commit, so the snapshot then
        // covers every listed file that a writer added.
        Set<Path> unexplained = filesUnder(layout.store(), layout.tables());
        unexplained.addAll(filesUnder(layout.store(), layout.evidence()));
        Snapshot snapshot = log.freshSnapshot();
        List<DataFile> files = Stream.concat(
                        snapshot.allFiles().stream(),
                        snapshot.removedFiles().stream().filter(file -> unexplained.contains(layout.placed(file))))
                .toList();
        files.stream().map(layout::placed).forEach(unexplained::remove);
        long total = files.stream().mapToLong(DataFile::bytes).sum();
        AtomicLong done = new AtomicLong();
        List<Fault> faults = new ArrayList<>(files.parallelStream()
                .flatMap(file ->
                        check(layout, log, file, bytes -> listener.checked(done.addAndGet(bytes), total)).stream())
                .toList());
        for (DataFile file : snapshot.setAside()) {
            if (unexplained.remove(layout.placed(file)) && Files.exists(layout.placed(file))) {
                faults.add(
                        new Returned(
                                layout.placed(file)
                                        + " is set aside, but is in its old place; run 'tracevault repair', which takes it back if it is intact"));
            }
        }
        unexplained.forEach(
                file -> faults.add(
                        new Unlisted(
                                file,
                                file
                                        + " is in no commit: it was planted, or log entries are missing; 'tracevault repair' moves it away")));
        return new Verification(snapshot, log.checkHistory(snapshot), files.size(), total, faults);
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
            } catch (IOException e) {
                return Optional.of(new Unreadable(
                        String.valueOf(FileReader.unreadable(path, e).getMessage())));
            } catch (TracevaultException e) {
                String message = String.valueOf(FileReader.unreadable(path, e).getMessage());
                return Optional.of(
                        log.snapshot().hasRemoved(file.path())
                                ? new Unlisted(
                                        path,
                                        path
                                                + " is damaged, and a commit has removed it; 'tracevault repair' clears it away")
                                : new Damaged(file, message));
            }
        }
        return found || log.snapshot().hasRemoved(file.path())
                ? Optional.empty()
                : Optional.of(new Damaged(file, layout.placed(file) + " is missing; " + DataFile.ADVICE));
    }

    static Set<Path> filesUnder(Store store, Path folder) {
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
