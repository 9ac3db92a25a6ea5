package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.BulkOutputStream;
import dev.tracevault.filesystem.RandomInput;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A sealed file whose index has been checked, so that any of its parts can be read alone. Thread-safe. */
public final class SealedFile implements Closeable {
    private final RandomInput stored;
    private final Parts parts;
    private final PartIndex index;

    /** The offset of each part in the sealed file, followed by the offset of the index. */
    private final long[] offsets;

    private SealedFile(RandomInput stored, Parts parts, PartIndex index) {
        this.stored = stored;
        this.parts = parts;
        this.index = index;
        this.offsets = LongStream.concat(
                        LongStream.of(parts.header().length()),
                        index.sealedLengths().stream().mapToLong(length -> Integer.BYTES + (long) length))
                .toArray();
        Arrays.parallelPrefix(offsets, Long::sum);
    }

    /** Reads and checks the header and the index. The input is closed with the result, or at once on failure. */
    public static SealedFile open(RandomInput stored, KeyRing keys) throws IOException {
        try {
            Parts parts = Parts.read(stored.streamFrom(0), keys);
            int length = intAt(stored, stored.size() - Integer.BYTES);
            long start = stored.size() - 3 * Integer.BYTES - length;
            if (length < 0 || start < parts.header().length() || intAt(stored, start) != 0) {
                throw SealDamageException.cutOrExtended();
            }
            SealedFile file = new SealedFile(
                    stored,
                    parts,
                    PartIndex.read(parts, new DataInputStream(stored.streamFrom(start + Integer.BYTES))));
            if (file.offsets[file.partCount()] != start) {
                throw SealDamageException.of("bytes were added to it or removed");
            }
            return file;
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    public Parts parts() {
        return parts;
    }

    /** The size of the original. */
    public long size() {
        return index.plainBytes();
    }

    /**
     * Finds the first part that is stored at or after {@code storedOffset}, and returns its offset in the original.
     * Returns the original's size if there is none.
     */
    public long originalOffsetOfPartFrom(long storedOffset) {
        int found = Arrays.binarySearch(offsets, storedOffset);
        return Math.min(size(), (long) (found < 0 ? -found - 1 : found) * partBytes());
    }

    /**
     * Writes a range of the original, reading only the parts that hold it. {@code progress} receives the number of
     * bytes done since its last call.
     */
    public void unseal(long from, long length, Destination destination, int threads, LongConsumer progress)
            throws IOException {
        long end = Objects.checkFromIndexSize(from, length, size()) + length;
        try (PartWriter writer =
                new PartWriter(parts, destination, true, !parts.areStreamed(), threads, progress::accept)) {
            for (long position = from; position < end; ) {
                int number = (int) (position / partBytes());
                int skipped = (int) (position % partBytes());
                int count = (int) Math.min(end - position, partBytes() - skipped);
                writer.add(
                        count,
                        count == plainBytesOf(number)
                                ? out -> openPart(number, out)
                                : out -> out.write(part(number), skipped, count));
                position += count;
            }
            writer.finish();
        }
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }

    int partBytes() {
        return parts.header().partBytes;
    }

    int partCount() {
        return index.sealedLengths().size();
    }

    byte[] part(int number) throws IOException {
        Buffer plain = new Buffer(plainBytesOf(number));
        openPart(number, plain);
        return plain.array();
    }

    private int plainBytesOf(int number) {
        return (int) Math.min(partBytes(), size() - (long) number * partBytes());
    }

    private void openPart(int number, OutputStream out) throws IOException {
        int length = index.sealedLengths().get(number);
        if (intAt(stored, offsets[number]) != length) {
            throw SealDamageException.inPart(number);
        }
        AtomicInteger left = new AtomicInteger(plainBytesOf(number));
        parts.open(number, stored.streamFrom(offsets[number] + Integer.BYTES), length, new BulkOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
                if (left.addAndGet(-count) < 0) {
                    throw SealDamageException.inPart(number);
                }
                out.write(bytes, offset, count);
            }
        });
        if (left.get() != 0) {
            throw SealDamageException.inPart(number);
        }
    }

    private static int intAt(RandomInput input, long position) throws IOException {
        return ByteBuffer.wrap(input.read(position, Integer.BYTES)).getInt();
    }
}
