package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.Places;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.OrderedTasks;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;

/** One run of {@code seal} or {@code unseal}: a file, a pipe, or every file in a folder. */
public final class ConversionJob {
    /**
     * What a run did.
     *
     * @param skipped the entries of a folder that were not converted, such as links
     */
    public record Summary(long files, long bytes, List<Path> skipped) {}

    private final Conversion conversion;
    private final int threads;
    private final AtomicLong doneBytes = new AtomicLong();
    private volatile long totalBytes = -1;

    public ConversionJob(Conversion conversion, int threads) {
        this.conversion = conversion;
        this.threads = threads;
    }

    public long doneBytes() {
        return doneBytes.get();
    }

    /** The total size of the input, or -1 if it is unknown. */
    public long totalBytes() {
        return totalBytes < 0 ? -1 : Math.max(totalBytes, doneBytes());
    }

    public Summary run(InputStream in, String name, OutputTarget out) {
        try {
            return one(out.write(
                    conversion.isUnsealing(),
                    destination -> conversion.convert(in, destination, threads, doneBytes::addAndGet)));
        } catch (IOException e) {
            throw new TracevaultException("cannot " + verb() + " " + name + ": " + e.getMessage(), e);
        }
    }

    public Summary run(Path in, OutputTarget out) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(in, BasicFileAttributes.class);
            if (attributes.isOther()) {
                try (InputStream stream = new FileInputStream(in.toFile())) {
                    return run(stream, in.toString(), out);
                }
            }
            if (out instanceof OutputTarget.ToPath named && Places.isWithin(named.path(), in)) {
                throw new TracevaultException("the output " + named.path() + " must be apart from the input " + in);
            }
            if (attributes.isDirectory()) {
                return runOnFolder(in.toRealPath(), out);
            }
            totalBytes = attributes.size();
            return one(out.write(
                    conversion.isUnsealing(),
                    destination -> conversion.convert(in, destination, threads, doneBytes::addAndGet)));
        } catch (IOException e) {
            throw FileErrors.cannot(verb(), in, e);
        }
    }

    private Summary runOnFolder(Path in, OutputTarget out) throws IOException {
        FolderListing listing = FolderListing.of(in, conversion.isUnsealing());
        totalBytes = listing.bytes();
        if (out instanceof OutputTarget.ToPath named) {
            try (Draft draft = Draft.of(named.path(), named.replace())) {
                draft.change(() -> listing.createFolders(draft.path(), named.path()));
                Summary summary = convertAll(listing, (file, threadCount) -> {
                    Path name = listing.outputNameOf(file);
                    try (FileDestination destination = draft.change(() -> new FileDestination(
                            draft.path().resolve(name), named.path().resolve(name), conversion.isUnsealing()))) {
                        long bytes = convert(file, destination, threadCount);
                        destination.sync();
                        return bytes;
                    }
                });
                listing.folders()
                        .forEach(folder -> DurableFiles.syncFolder(draft.path().resolve(folder)));
                draft.publish();
                return summary;
            }
        }
        if (!out.equals(new OutputTarget.ToStream(Destination.NOWHERE))) {
            throw new TracevaultException(in + " is a folder, so the output must be one too; or pipe it through tar");
        }
        return convertAll(listing, (file, threadCount) -> convert(file, Destination.NOWHERE, threadCount));
    }

    /** Converts small files in parallel with one thread each, and then each large file with all threads. */
    private Summary convertAll(FolderListing listing, BiFunction<Path, Integer, Long> work) throws IOException {
        long bytes = 0;
        try (OrderedTasks<Long> tasks = new OrderedTasks<>(threads, OrderedTasks.COPIES_OF_A_PART)) {
            for (Path file : listing.smallFiles()) {
                bytes += tasks.isFull() ? tasks.takeOldest() : 0;
                tasks.start(() -> work.apply(file, 1));
            }
            while (!tasks.isEmpty()) {
                bytes += tasks.takeOldest();
            }
        }
        for (Path file : listing.largeFiles()) {
            bytes += work.apply(file, threads);
        }
        return new Summary(
                listing.smallFiles().size() + (long) listing.largeFiles().size(), bytes, listing.skipped());
    }

    private long convert(Path file, Destination destination, int threadCount) {
        try {
            return conversion.convert(file, destination, threadCount, doneBytes::addAndGet);
        } catch (IOException e) {
            throw FileErrors.cannot(verb(), file, e);
        }
    }

    private String verb() {
        return conversion.isUnsealing() ? "unseal" : "seal";
    }

    private static Summary one(long bytes) {
        return new Summary(1, bytes, List.of());
    }
}
