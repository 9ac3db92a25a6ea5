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
 * A new {@code vault.json} is first staged as a draft, then committed by a log entry with its digest, and then moved
 * into place. A writer finishes any such move before it commits another manifest, so an old draft can never overwrite a
 * newer file.
 */
public final class ManifestDrafts {
    static final String SUFFIX = ".vault.json";

    private ManifestDrafts() {}

    /**
     * Finds the manifest with this digest. Staging is searched first: a draft only moves out of it, so it cannot be
     * missed.
     */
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
                    // Sync the log first, or a power cut could leave a manifest whose log entry is lost.
                    DurableFiles.syncFolder(layout.log());
                    try {
                        layout.store().replace(draft, layout.manifest());
                    } catch (NoSuchFileException e) {
                        // Another writer has just moved the draft.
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
