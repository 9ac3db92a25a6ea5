package dev.tracevault.vault.log;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Digests;
import dev.tracevault.vault.folder.Layout;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A new {@code vault.json} is staged, committed by a log entry with its digest, and then moved into place. Whoever
 * commits another finishes that move first, so an old draft can never land on a newer file.
 */
public final class ManifestDrafts {
    static final String SUFFIX = ".vault.json";

    private ManifestDrafts() {}

    /** The manifest with this digest. A draft only ever moves out of staging, so looking there first cannot miss it. */
    static Optional<byte[]> find(Layout layout, String digest) {
        return Stream.concat(drafts(layout, Layout.namesIn(layout.staging())), Stream.of(layout.manifest()))
                .flatMap(file -> readIfMatching(layout, file, digest).stream())
                .findFirst();
    }

    public static void finishMove(Layout layout, Snapshot head, List<String> stagedNames) {
        drafts(layout, stagedNames)
                .filter(draft ->
                        readIfMatching(layout, draft, head.manifestDigest()).isPresent())
                .forEach(draft -> {
                    // A power cut must never leave a manifest whose log entry is lost.
                    DurableFiles.syncFolder(layout.log());
                    try {
                        layout.store().replace(draft, layout.manifest());
                    } catch (NoSuchFileException e) {
                        // Another writer has just done it.
                    } catch (IOException e) {
                        throw FileErrors.cannot("replace", layout.manifest(), e);
                    }
                    DurableFiles.syncFolder(layout.folder());
                });
    }

    private static Stream<Path> drafts(Layout layout, List<String> stagedNames) {
        return stagedNames.stream().filter(name -> name.endsWith(SUFFIX)).map(layout.staging()::resolve);
    }

    private static Optional<byte[]> readIfMatching(Layout layout, Path file, String digest) {
        return layout.store().readIfPresent(file).filter(content -> Digests.sha256Hex(content)
                .equals(digest));
    }
}
