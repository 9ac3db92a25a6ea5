package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.UnsealingStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Unseals files and streams, or a byte range of them.
 *
 * @param length the most bytes to unseal; a shorter original is not an error
 */
public record Unsealing(KeyRing keys, long offset, long length) implements Conversion {
    private static final int COPY_BYTES = 1 << 20;

    public Unsealing(KeyRing keys) {
        this(keys, 0, Long.MAX_VALUE);
    }

    @Override
    public boolean isUnsealing() {
        return true;
    }

    @Override
    public long convert(Path file, Destination destination, int threads, LongConsumer progress) throws IOException {
        long storedBytes = Files.size(file);
        try (SealedFile sealed = SealedFile.open(RandomInput.open(file), keys)) {
            requireOffsetWithin(sealed.size());
            long count = Math.min(length, sealed.size() - offset);
            // Progress is measured against the sealed file, which may be much smaller than the original.
            double scale = (double) storedBytes / sealed.size();
            sealed.unseal(offset, count, destination, threads, bytes -> progress.accept(Math.round(bytes * scale)));
            return count;
        }
    }

    @Override
    public long convert(InputStream stream, Destination destination, int threads, LongConsumer progress)
            throws IOException {
        try (InputStream plain = UnsealingStream.open(stream, keys, threads)) {
            OutputStream out = destination.at(0);
            byte[] buffer = new byte[COPY_BYTES];
            long position = 0;
            long written = 0;
            for (int count = plain.read(buffer); count >= 0; count = plain.read(buffer)) {
                int skipped = (int) Math.min(count, Math.max(0, offset - position));
                int wanted = (int) Math.min(count - skipped, length - written);
                out.write(buffer, skipped, wanted);
                written += wanted;
                position += count;
                progress.accept(count);
            }
            requireOffsetWithin(position);
            return written;
        }
    }

    ConversionPlan plan(Path file, LentFileKeys lent) throws IOException {
        try (SealedFile sealed = SealedFile.open(RandomInput.open(file), keys)) {
            requireOffsetWithin(sealed.size());
            lent.add(sealed.parts());
            ConversionPlan.Work work = (input, ring, from, to, out) -> {
                new Unsealing(ring, from, to - from).convert(input, out, 1, bytes -> {});
                return List.of();
            };
            return new ConversionPlan(
                    offset,
                    offset + Math.min(length, sealed.size() - offset),
                    work,
                    (results, pieces) -> results.isEmpty()
                            ? List.of(pieces.write(new byte[0]))
                            : results.stream()
                                    .map(ConversionPlan.TaskResult::piece)
                                    .toList());
        }
    }

    private void requireOffsetWithin(long size) throws IOException {
        if (offset > size) {
            throw new IOException("the range starts at " + offset + ", but the original has only " + size + " bytes");
        }
    }
}
