package dev.tracevault.seal.internal.files;

import static java.util.Objects.requireNonNull;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.seal.internal.SealOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a folder holds, at any depth.
 *
 * @param folders relative to the root
 * @param smallFiles the files that fit in one part
 * @param skipped links, devices and pipes; and in a sealed folder, the files whose names do not end in {@code .sealed}
 */
record FolderListing(
        Path root,
        boolean isSealed,
        List<Path> folders,
        List<Path> smallFiles,
        List<Path> largeFiles,
        List<Path> skipped,
        long bytes) {
    static FolderListing of(Path root, boolean isSealed) throws IOException {
        List<Path> folders = new ArrayList<>();
        List<Path> small = new ArrayList<>();
        List<Path> large = new ArrayList<>();
        List<Path> skipped = new ArrayList<>();
        long bytes = 0;
        try (Stream<Path> entries = Files.walk(root)) {
            for (Path entry : entries.sorted().toList()) {
                BasicFileAttributes attributes =
                        Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                if (attributes.isDirectory()) {
                    folders.add(root.relativize(entry));
                } else if (attributes.isRegularFile()
                        && (!isSealed || entry.toString().endsWith(Conversion.SUFFIX))) {
                    (attributes.size() > SealOptions.PART_BYTES ? large : small).add(entry);
                    bytes += attributes.size();
                } else {
                    skipped.add(entry);
                }
            }
        } catch (UncheckedIOException e) {
            throw new IOException("cannot list " + requireNonNull(e.getCause()).getMessage(), e);
        }
        return new FolderListing(root, isSealed, folders, small, large, skipped, bytes);
    }

    /** Creates the output folder with the same subfolders, and returns it. */
    Path createFolders(Path output, Path shownAs) {
        try {
            Files.createDirectory(output, Draft.permissions(isSealed, DurableFiles.PRIVATE_FOLDER));
            for (Path folder : folders) {
                Files.createDirectories(output.resolve(folder));
            }
            return output;
        } catch (IOException e) {
            throw FileErrors.cannot("write", shownAs, e);
        }
    }

    /** The path of a file's output, relative to the output folder. */
    Path outputNameOf(Path file) {
        String name = root.relativize(file).toString();
        return Path.of(
                isSealed ? name.substring(0, name.length() - Conversion.SUFFIX.length()) : name + Conversion.SUFFIX);
    }
}
