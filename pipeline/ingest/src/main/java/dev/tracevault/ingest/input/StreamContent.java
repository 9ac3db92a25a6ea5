package dev.tracevault.ingest.input;

import static dev.tracevault.ingest.input.Fingerprint.CHUNK_BYTES;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;

/** Content that comes out of a pipe or a decompressor, and so can be read only in order. */
final class StreamContent implements OpenContent {
    private final InputStream stream;
    private final long maxBytes;
    private final List<Long> chunkSums = new ArrayList<>();
    private final TreeSet<Long> expectedSizes = new TreeSet<>();
    private final Map<Long, Fingerprint> prefixes = new HashMap<>();
    private ChunkSum openChunk = new ChunkSum();
    private long position;

    StreamContent(InputStream stream, long maxBytes) {
        this.maxBytes = maxBytes;
        this.stream = stream;
    }

    @Override
    public long size() {
        return UNKNOWN_SIZE;
    }

    @Override
    public int read(long from, byte[] into, int offset, int length) throws IOException {
        if (from != position) {
            throw new IllegalStateException("a stream at " + position + " was asked for " + from);
        }
        long stop = Math.min(
                position - position % CHUNK_BYTES + CHUNK_BYTES,
                Objects.requireNonNullElse(expectedSizes.higher(position), Long.MAX_VALUE));
        int count = stream.read(into, offset, (int) Math.min(length, stop - position));
        if (count > 0) {
            if (count > maxBytes - position) {
                throw OversizeException.ofUpload(maxBytes);
            }
            openChunk.add(into, offset, count);
            position += count;
            if (position % CHUNK_BYTES == 0) {
                chunkSums.add(openChunk.value());
                openChunk = new ChunkSum();
            }
            if (expectedSizes.contains(position)) {
                prefixes.put(position, soFar());
            }
        }
        return count;
    }

    @Override
    public void expectPrefixes(Collection<Long> sizes) {
        expectedSizes.addAll(sizes);
    }

    @Override
    public Optional<Fingerprint> prefix(long size, Executor executor) {
        readUpTo(size);
        return Optional.ofNullable(prefixes.get(size));
    }

    @Override
    public Fingerprint whole(Executor executor) {
        readUpTo(Long.MAX_VALUE);
        return soFar();
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private void readUpTo(long size) {
        byte[] buffer = new byte[CHUNK_BYTES];
        boolean more = true;
        while (more && position < size) {
            try {
                more = read(position, buffer, 0, buffer.length) >= 0;
            } catch (IOException e) {
                more = false; // The decoder meets the same failure, and reports it.
            }
        }
    }

    private Fingerprint soFar() {
        return Fingerprint.of(
                position,
                LongStream.concat(chunkSums.stream().mapToLong(Long::longValue), LongStream.of(openChunk.value())));
    }
}
