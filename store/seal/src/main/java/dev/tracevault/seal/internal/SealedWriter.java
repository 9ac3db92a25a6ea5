package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.RandomInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes one sealed file: its header, its parts and, at {@link #finish}, the index without which it will not open. */
public final class SealedWriter implements AutoCloseable {
    private final Parts parts;
    private final Destination destination;
    private final int threads;
    private final LongConsumer progress;
    private final List<Integer> sealedLengths = new ArrayList<>();
    private @Nullable PartWriter writer;
    private long plainBytes;

    /** {@code progress} receives the number of bytes sealed since its last call. */
    public SealedWriter(Parts parts, Destination destination, int threads, LongConsumer progress) {
        this.parts = parts;
        this.destination = destination;
        this.threads = threads;
        this.progress = progress;
    }

    public static long maxPlainBytes(int partBytes) {
        return (long) PartIndex.MAX_PARTS * partBytes;
    }

    public static IOException tooLarge(int partBytes) {
        return new IOException("a sealed file holds at most " + maxPlainBytes(partBytes) + " bytes; split the input");
    }

    /** Seals the whole input. Each thread reads the parts that it seals. */
    public void addAll(RandomInput plain) throws IOException {
        for (long position = 0; position < plain.size(); position += partBytes()) {
            add(plain.streamFrom(position), (int) Math.min(partBytes(), plain.size() - position), !parts.areStreamed());
        }
    }

    public void addAll(InputStream plain) throws IOException {
        byte[] part;
        do {
            // Only the first part's buffer grows in small steps. Once a part has been filled, the next is likely to be
            // full too.
            part = plainBytes == 0 ? plain.readNBytes(partBytes()) : readPart(plain);
            add(part, part.length);
        } while (part.length == partBytes());
    }

    /** Returns once every part has been read and written. */
    public void flush() throws IOException {
        writer(false).finish();
    }

    /** Writes the index, and returns the size of the original. */
    public long finish() throws IOException {
        flush();
        writer(false).append(new PartIndex(plainBytes, sealedLengths).seal(parts));
        return plainBytes;
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
    }

    int partBytes() {
        return parts.header().partBytes;
    }

    /** Seals one part. The caller must not reuse the array, and only the last part may be short. */
    void add(byte[] part, int length) throws IOException {
        if (length > 0) {
            add(new ByteArrayInputStream(part), length, true);
        }
    }

    private void add(InputStream plain, int length, boolean holdsPart) throws IOException {
        long number = plainBytes / partBytes();
        if (number == PartIndex.MAX_PARTS) {
            throw tooLarge(partBytes());
        }
        plainBytes += length;
        writer(holdsPart).add(parts.maxStoredBytes(length), out -> parts.seal(number, plain, length, out));
    }

    private void partWritten(int storedBytes) {
        progress.accept(Math.min(partBytes(), plainBytes - (long) sealedLengths.size() * partBytes()));
        sealedLengths.add(storedBytes - Integer.BYTES);
    }

    private byte[] readPart(InputStream plain) throws IOException {
        byte[] part = new byte[partBytes()];
        int length = plain.readNBytes(part, 0, part.length);
        return length == part.length ? part : Arrays.copyOf(part, length);
    }

    private PartWriter writer(boolean holdsParts) throws IOException {
        if (writer == null) {
            writer = new PartWriter(
                    parts, destination, !parts.header().compressed, holdsParts, threads, this::partWritten);
            writer.append(parts.header().bytes());
        }
        return writer;
    }
}
