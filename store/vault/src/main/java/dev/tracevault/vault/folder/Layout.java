package dev.tracevault.vault.folder;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.Places;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where things are in a vault's folder. */
public record Layout(Path folder) {
    public static final String MANIFEST = "vault.json";
    public static final String STAGING = "_staging";
    public static final String EVIDENCE = "evidence";

    static final String UNLISTED_PREFIX = "unlisted_";

    public boolean isLocal() {
        return Places.isLocal(folder);
    }

    public Store store() {
        return isLocal() ? new LocalStore() : new RemoteStore();
    }

    /**
     * The name under which the vault is pinned. Links are not followed, or someone who can redirect a link could bypass
     * the pin.
     */
    public String place() {
        return folder.toAbsolutePath().normalize().toString();
    }

    public void requireOutside(Path keystore) {
        if (isLocal() && contains(keystore)) {
            throw new TracevaultException("the keystore " + keystore + " must not be inside the vault " + folder
                    + ", or every copy of the vault would carry its keys");
        }
    }

    private boolean contains(Path path) {
        try {
            return Files.exists(folder)
                    ? Places.isWithin(path, folder)
                    : path.toAbsolutePath()
                            .normalize()
                            .startsWith(folder.toAbsolutePath().normalize());
        } catch (IOException e) {
            throw FileErrors.cannot("find", path, e);
        }
    }

    public Path evidence() {
        return folder.resolve(EVIDENCE);
    }

    public Path manifest() {
        return folder.resolve(MANIFEST);
    }

    public Path log() {
        return folder.resolve("log");
    }

    public Path logEntry(long version) {
        return inLog(version, ".json");
    }

    /** The second copy that each recent log entry has. */
    public Path logEntryCopy(long version) {
        return inLog(version, ".copy");
    }

    public Path checkpoint(long version) {
        return inLog(version, ".checkpoint");
    }

    private Path inLog(long version, String suffix) {
        String digits = Long.toString(version);
        return log().resolve("0".repeat(10 - digits.length()) + digits + suffix);
    }

    Path retired() {
        return folder.resolve("_retired");
    }

    public Path tables() {
        return folder.resolve("tables");
    }

    public Path staging() {
        return folder.resolve(STAGING);
    }

    public Path placed(DataFile file) {
        return folder.resolve(file.path());
    }

    /** Where a file is until it has been committed and moved to its final place. */
    public Path staged(DataFile file) {
        return staging().resolve(file.name());
    }

    /** The folder for the remains of files that are set aside, and for files that are in no commit. */
    public Path damaged() {
        return folder.resolve("_damaged");
    }

    /** Where the remains of a file are while it is set aside. */
    public Path setAside(DataFile file) {
        return damaged().resolve(file.name());
    }

    /** Where a file that is in no commit is kept. Its name there shows where it was found. */
    public Path unlisted(Path found) {
        return damaged()
                .resolve(UNLISTED_PREFIX + folder.relativize(found).toString().replace('/', '_'));
    }

    /** The names in a folder; none if it does not exist. */
    public static List<String> namesIn(Path folder) {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            entries.forEach(entry -> names.add(entry.getFileName().toString()));
            return names;
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (DirectoryIteratorException e) {
            throw FileErrors.cannot("list", folder, requireNonNull(e.getCause()));
        } catch (IOException e) {
            throw FileErrors.cannot("list", folder, e);
        }
    }
}
