package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.PartRuns;
import dev.tracevault.seal.internal.Parts;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedWriter;
import dev.tracevault.seal.internal.SealingKey;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Seals files and streams. The sealing key is made once, when the first file needs it. */
public final class Sealing implements Conversion {
    private final Supplier<SealingKey> keys;
    private final SealOptions options;
    private @Nullable SealingKey key;

    public Sealing(Supplier<SealingKey> keys, SealOptions options) {
        this.keys = keys;
        this.options = options;
    }

    @Override
    public boolean isUnsealing() {
        return false;
    }

    @Override
    public long convert(Path file, Destination destination, int threads, LongConsumer progress) throws IOException {
        List<Object> before = stateOf(file);
        try (FileChannel channel = FileChannel.open(file);
                SealedWriter writer = new SealedWriter(newParts(), destination, threads, progress)) {
            RandomInput plain = RandomInput.of(channel);
            if (plain.size() > SealedWriter.maxPlainBytes(options.partBytes())) {
                throw SealedWriter.tooLarge(options.partBytes());
            }
            writer.addAll(plain);
            writer.flush();
            // Check for changes before writing the index, so that output which has already gone down a pipe will not
            // open.
            if (channel.read(ByteBuffer.allocate(1), plain.size()) > 0
                    || !stateOf(file).equals(before)) {
                throw changed();
            }
            return writer.finish();
        } catch (EOFException e) {
            throw changed();
        }
    }

    @Override
    public long convert(InputStream stream, Destination destination, int threads, LongConsumer progress)
            throws IOException {
        try (SealedWriter writer = new SealedWriter(newParts(), destination, threads, progress)) {
            writer.addAll(stream);
            return writer.finish();
        }
    }

    ConversionPlan plan(Path file, LentFileKeys lent) throws IOException {
        List<Object> before = stateOf(file);
        long size = Files.size(file);
        if (size > SealedWriter.maxPlainBytes(options.partBytes())) {
            throw SealedWriter.tooLarge(options.partBytes());
        }
        Parts parts = newParts();
        lent.add(parts);
        byte[] header = PartRuns.header(parts);
        ConversionPlan.Work work = (input, ring, from, to, out) -> {
            try (RandomInput plain = RandomInput.open(input)) {
                return PartRuns.seal(header, ring, plain, from, to, out.at(0));
            }
        };
        return new ConversionPlan(0, size, work, (results, pieces) -> {
            if (!stateOf(file).equals(before)) {
                throw changed();
            }
            List<String> names = new ArrayList<>(List.of(pieces.write(header)));
            results.forEach(run -> names.add(run.piece()));
            names.add(pieces.write(PartRuns.index(
                    parts,
                    size,
                    results.stream().flatMap(run -> run.partLengths().stream()).toList())));
            return names;
        });
    }

    private synchronized Parts newParts() {
        if (key == null) {
            key = keys.get();
        }
        return Parts.create(key, options);
    }

    private static List<Object> stateOf(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        return Arrays.asList(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
    }

    private static IOException changed() {
        return new IOException(
                "it changed while it was being sealed; wait until it is complete, or pipe it in to seal it as it is read");
    }
}
