package dev.tracevault.ingest.input;

import static dev.tracevault.ingest.input.Fingerprint.CHUNK_BYTES;

import dev.tracevault.filesystem.RandomInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** An uncompressed file, up to the size that it had when it was opened. Any thread may read any part. */
final class FileContent implements OpenContent {
    private static final int CHUNKS_PER_TASK = 64;

    private final RandomInput file;
    private final LongConsumer progress;
    private final long size;
    /** A chunk's checksum is zero until a read has covered the whole chunk. */
    private final AtomicLongArray chunkSums;

    FileContent(RandomInput file, LongConsumer progress) {
        this.file = file;
        this.progress = progress;
        this.size = file.size();
        this.chunkSums = new AtomicLongArray(Math.toIntExact(size / CHUNK_BYTES));
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) throws IOException {
        if (position >= size) {
            return -1;
        }
        int count = (int) Math.min(Math.min(length, CHUNK_BYTES - position % CHUNK_BYTES), size - position);
        file.readFully(position, into, offset, count);
        if (count == CHUNK_BYTES
                && chunkSums.getAndSet((int) (position / CHUNK_BYTES), ChunkSum.of(into, offset, count)) == 0) {
            progress.accept(count);
        }
        return count;
    }

    @Override
    public void expectPrefixes(Collection<Long> sizes) {}

    @Override
    public Optional<Fingerprint> prefix(long prefixSize, Executor executor) {
        return Optional.of(prefixSize)
                .filter(wanted -> wanted <= size)
                .map(wanted -> readable(wanted, executor))
                .filter(found -> found.size() == prefixSize);
    }

    @Override
    public Fingerprint whole(Executor executor) {
        return readable(size, executor);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** The fingerprint of the first bytes, or of the chunks before one that cannot be read. */
    private Fingerprint readable(long wanted, Executor executor) {
        int chunks = (int) (wanted / CHUNK_BYTES);
        List<CompletableFuture<Integer>> tasks = IntStream.iterate(
                        0, first -> first < chunks, first -> first + CHUNKS_PER_TASK)
                .mapToObj(first -> CompletableFuture.supplyAsync(
                        () -> firstUnreadable(first, Math.min(first + CHUNKS_PER_TASK, chunks)), executor))
                .toList();
        int readable = tasks.stream().map(CompletableFuture::join).reduce(chunks, Math::min);
        LongStream sums = IntStream.range(0, readable).mapToLong(chunkSums::get);
        long offset = (long) readable * CHUNK_BYTES;
        ByteBuffer tail = ByteBuffer.allocate(readable == chunks ? (int) (wanted - offset) : 0);
        try {
            file.readFully(offset, tail.array(), 0, tail.limit());
        } catch (IOException e) {
            tail.limit(0);
        }
        return Fingerprint.of(
                offset + tail.limit(),
                LongStream.concat(sums, LongStream.of(ChunkSum.of(tail.array(), 0, tail.limit()))));
    }

    private int firstUnreadable(int from, int to) {
        byte[] buffer = null;
        for (int chunk = from; chunk < to; chunk++) {
            if (chunkSums.get(chunk) == 0) {
                buffer = buffer == null ? new byte[CHUNK_BYTES] : buffer;
                try {
                    read((long) chunk * CHUNK_BYTES, buffer, 0, CHUNK_BYTES);
                } catch (IOException e) {
                    return chunk; // The decoder meets the same failure, and reports it.
                }
            }
        }
        return Integer.MAX_VALUE;
    }
}
