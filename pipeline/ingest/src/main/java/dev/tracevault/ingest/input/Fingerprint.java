package dev.tracevault.ingest.input;

import dev.tracevault.model.Digests;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Recognises the first {@code size} bytes of some content. The digest is SHA-256 over one {@link ChunkSum} per chunk, so
 * any thread can do its share at the speed of memory. It guards against accidents, not forgery.
 */
public record Fingerprint(long size, String digest) {
    public static final int CHUNK_BYTES = 256 << 10;

    /** Returns the fingerprint of the first {@code size} bytes of content in memory. */
    public static Fingerprint of(byte[] content, int size) {
        return of(
                size,
                IntStream.rangeClosed(0, size / CHUNK_BYTES)
                        .map(chunk -> chunk * CHUNK_BYTES)
                        .mapToLong(start -> ChunkSum.of(content, start, Math.min(CHUNK_BYTES, size - start))));
    }

    public static Fingerprint of(long size, LongStream chunkSums) {
        MessageDigest sha256 = Digests.sha256();
        ByteBuffer sum = ByteBuffer.allocate(Long.BYTES);
        chunkSums.forEachOrdered(value -> sha256.update(sum.putLong(0, value).array()));
        return new Fingerprint(size, HexFormat.of().formatHex(sha256.digest(), 0, 16));
    }
}
