package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RetiredFiles;
import dev.tracevault.vault.log.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Files in a vault's folder that hold rows or evidence but are no part of the vault, so that no scan finds them. */
public final class Leftovers {
    private final Vault vault;
    private final Layout layout;

    public Leftovers(Vault vault) {
        this.vault = vault;
        this.layout = new Layout(vault.folder());
    }

    public long count() {
        return removed().size() + RetiredFiles.count(layout) + countUncommitted();
    }

    /** How many files writers have staged and not committed. Those of dead writers go when a transaction begins. */
    public long countUncommitted() {
        // The folder is listed before the log is read, so that a file which is committed meanwhile does not count.
        List<String> staged = Layout.namesIn(layout.staging());
        Set<String> known = knownFiles().map(DataFile::name).collect(Collectors.toSet());
        return staged.stream()
                .filter(name -> (name.endsWith(".orc") || name.endsWith(".sealed")) && !known.contains(name))
                .count();
    }

    /**
     * The files that are in no commit, whether or not {@code repair} has moved them away. A lost commit may have added
     * them, so {@link #delete} leaves them.
     */
    public List<Path> unlisted() {
        Set<Path> files = Verification.filesUnder(layout.store(), layout.tables());
        files.addAll(Verification.filesUnder(layout.store(), layout.evidence()));
        files.addAll(Verification.filesUnder(layout.store(), layout.damaged()));
        knownFiles().flatMap(this::placesOf).forEach(files::remove);
        return List.copyOf(files);
    }

    /** Deletes the files that commits have removed, and that their writers died before deleting. */
    public void deleteRemoved() {
        List<Path> files = removed();
        if (!files.isEmpty()) {
            // Sync the log first, or a power cut could bring back a snapshot whose files are deleted.
            DurableFiles.syncFolder(layout.log());
            layout.store().forEach(files, DurableFiles::delete);
            files.stream().map(DurableFiles::folderOf).distinct().forEach(DurableFiles::syncFolder);
        }
    }

    /** Deletes all but the staged files. The retired ones go last, so that a file which is being retired is not missed. */
    public void delete() {
        deleteRemoved();
        RetiredFiles.deleteAll(layout);
    }

    /** Deletes files that {@link #unlisted} gave, if it still does. Returns how many. */
    public int deleteUnlisted(List<Path> chosen) {
        List<Path> files = chosen.isEmpty()
                ? List.of()
                : unlisted().stream().filter(Set.copyOf(chosen)::contains).toList();
        layout.store().forEach(files, DurableFiles::delete);
        return files.size();
    }

    private List<Path> removed() {
        Snapshot snapshot = vault.snapshot();
        // While a log entry is lost, we cannot tell which files the vault still needs.
        snapshot.logDamage().requireNoGap();
        List<Path> places = snapshot.removedFiles().stream()
                .filter(file -> snapshot.hasRemoved(file.path())
                        && snapshot.setAside(file).isEmpty())
                .flatMap(this::placesOf)
                .toList();
        return layout.store().map(places, place -> Files.exists(place) ? List.of(place) : List.<Path>of()).stream()
                .flatMap(List::stream)
                .toList();
    }

    private Stream<DataFile> knownFiles() {
        Snapshot snapshot = vault.snapshot();
        return Stream.of(snapshot.allFiles(), snapshot.setAside(), snapshot.removedFiles())
                .flatMap(List::stream);
    }

    private Stream<Path> placesOf(DataFile file) {
        return Stream.of(layout.staged(file), layout.placed(file), layout.setAside(file));
    }
}
