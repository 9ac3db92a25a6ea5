package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.Blocks;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.SealOptions;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code seal} or {@code unseal} on a cluster. It needs no shuffle, and writes the same format as a local
 * run.
 */
public final class DistributedConversionJob {
    private record ByteRange(
            int fileNumber, String file, long from, long to, ConversionPlan.Work work, List<String> hosts)
            implements Serializable, Tasks.Located {}

    private final Conversion conversion;
    private final Tasks tasks;

    public DistributedConversionJob(Conversion conversion, Tasks tasks) {
        this.conversion = conversion;
        this.tasks = tasks;
    }

    /** Converts a file or a folder. If {@code out} is null, the input is only checked. */
    public ConversionJob.Summary run(Path in, OutputTarget.@Nullable ToPath out) {
        try {
            if (Files.readAttributes(in, BasicFileAttributes.class).isOther()) {
                throw new IOException("a cluster cannot read a pipe or a device; use --engine local");
            }
            FolderListing listing =
                    Files.isDirectory(in) ? FolderListing.of(in.toRealPath(), conversion.isUnsealing()) : null;
            List<Path> files = listing == null
                    ? List.of(in)
                    : Stream.concat(listing.smallFiles().stream(), listing.largeFiles().stream())
                            .toList();
            LentFileKeys keys = new LentFileKeys();
            List<ConversionPlan> plans =
                    files.stream().map(file -> plan(file, keys)).toList();
            if (out == null) {
                tasks.map(keys, ranges(files, plans), (lent, range) -> convert(range, lent, Destination.NOWHERE)
                        .size());
            } else if (Places.isWithin(out.path(), in)) {
                throw new TracevaultException("the output " + out.path() + " must be apart from the input " + in);
            } else {
                write(files, plans, keys, listing, out);
            }
            return new ConversionJob.Summary(
                    files.size(),
                    plans.stream().mapToLong(plan -> plan.to() - plan.from()).sum(),
                    listing == null ? List.of() : listing.skipped());
        } catch (IOException e) {
            throw FileErrors.cannot(verb(), in, e);
        }
    }

    private void write(
            List<Path> files,
            List<ConversionPlan> plans,
            LentFileKeys keys,
            @Nullable FolderListing listing,
            OutputTarget.ToPath out)
            throws IOException {
        try (Draft draft = Draft.of(out.path(), out.replace());
                Draft scratch = Draft.of(out.path(), true)) {
            Files.createDirectory(
                    scratch.path(), Draft.permissions(conversion.isUnsealing(), DurableFiles.PRIVATE_FOLDER));
            PieceFolder pieces =
                    new PieceFolder(scratch.path().toString(), out.path().toString(), conversion.isUnsealing());
            List<ByteRange> ranges = ranges(files, plans);
            List<ConversionPlan.TaskResult> results =
                    tasks.map(keys, ranges, (lent, range) -> make(range, lent, pieces));
            List<PieceFolder.PieceList> pieceLists = new ArrayList<>();
            for (int number = 0, end = 0; number < plans.size(); number++) {
                int start = end;
                while (end < ranges.size() && ranges.get(end).fileNumber() == number) {
                    end++;
                }
                pieceLists.add(new PieceFolder.PieceList(
                        new ArrayList<>(plans.get(number).finish().piecesOf(results.subList(start, end), pieces))));
            }
            List<Path> whole = pieces.join(pieceLists, tasks);
            if (listing != null) {
                listing.createFolders(draft.path(), out.path());
            }
            for (int number = 0; number < files.size(); number++) {
                Files.move(
                        whole.get(number),
                        listing == null ? draft.path() : draft.path().resolve(listing.outputNameOf(files.get(number))));
            }
            draft.publish();
        }
    }

    private ConversionPlan plan(Path file, LentFileKeys keys) {
        try {
            return conversion instanceof Sealing sealing
                    ? sealing.plan(file, keys)
                    : ((Unsealing) conversion).plan(file, keys);
        } catch (IOException e) {
            throw FileErrors.cannot(verb(), file, e);
        }
    }

    private List<ByteRange> ranges(List<Path> files, List<ConversionPlan> plans) throws IOException {
        List<ByteRange> ranges = new ArrayList<>();
        for (int number = 0; number < files.size(); number++) {
            Path file = files.get(number);
            ConversionPlan plan = plans.get(number);
            long step = Math.max(1, tasks.splitBytes(file) / SealOptions.PART_BYTES) * SealOptions.PART_BYTES;
            LongFunction<List<String>> hosts = Blocks.hostsOf(file);
            for (long from = plan.from(); from < plan.to(); from += step - from % step) {
                ranges.add(new ByteRange(
                        number,
                        file.toAbsolutePath().toString(),
                        from,
                        Math.min(plan.to(), from + step - from % step),
                        plan.work(),
                        hosts.apply(from)));
            }
        }
        return ranges;
    }

    private static ConversionPlan.TaskResult make(ByteRange range, LentFileKeys keys, PieceFolder pieces)
            throws IOException {
        List<Integer> lengths = new ArrayList<>();
        String piece = pieces.write(destination -> {
            lengths.addAll(convert(range, keys, destination));
            return 0;
        });
        return new ConversionPlan.TaskResult(piece, lengths);
    }

    private static List<Integer> convert(ByteRange range, LentFileKeys keys, Destination destination) {
        Path file = Places.of(range.file());
        try {
            return range.work().convert(file, keys.ring(), range.from(), range.to(), destination);
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    private String verb() {
        return conversion.isUnsealing() ? "unseal" : "seal";
    }
}
