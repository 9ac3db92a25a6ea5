package dev.tracevault.ingest.input;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;

/**
 * Counts the bytes that go into a decompressor, and refuses a decompression bomb: input that expands out of all
 * proportion.
 */
final class Expansion extends FilterInputStream {
    /**
     * The ratio is judged anew for each stretch of output, so that ordinary data at the start cannot hide a bomb behind
     * it.
     */
    private static final int STRETCH_BYTES = 256 << 20;

    /** Each line costs time to decode, so a stretch also ends after this many lines. */
    private static final int STRETCH_LINES = 10_000_000;

    /**
     * gzip cannot pass a ratio of 1,032, and reaches about 700 on packets of 64 KiB that hold only zeros. Other formats
     * go further.
     */
    private static final int MAX_RATIO = Integer.getInteger("tracevault.maxExpansion", 800);

    /**
     * How much input may give no output. A decompressor may hold all of it in memory, as with the file name in a gzip
     * header.
     */
    static final int MAX_BYTES_WITHOUT_OUTPUT = 8 << 20;

    /** Without this limit, zstd would read so far ahead that the ratio could not be judged. */
    private static final int MAX_READ_BYTES = 16 << 10;

    private final Function<String, OversizeException> refusal;
    private long barrenBytes;
    private long takenBytes;
    private long givenBytes;
    private long suspectLines;

    /** {@code refusal} words the exception for a fault. */
    Expansion(InputStream compressed, Function<String, OversizeException> refusal) {
        super(compressed);
        this.refusal = refusal;
    }

    /** Is told of each piece of output. */
    void countOutput(byte[] bytes, int offset, int length) {
        takenBytes += barrenBytes;
        barrenBytes = 0;
        givenBytes += length;
        if (givenBytes > takenBytes * MAX_RATIO) {
            for (int index = offset; index < offset + length; index++) {
                suspectLines += bytes[index] == '\n' ? 1 : 0;
            }
            if (givenBytes > STRETCH_BYTES || suspectLines > STRETCH_LINES) {
                throw refusal.apply("expands more than " + MAX_RATIO + " times over "
                        + (givenBytes > STRETCH_BYTES ? (STRETCH_BYTES >> 20) + " MiB" : STRETCH_LINES + " lines")
                        + ", as a decompression bomb does");
            }
        } else if (givenBytes > STRETCH_BYTES) {
            takenBytes = 0;
            givenBytes = 0;
            suspectLines = 0;
        }
    }

    @Override
    public int read() throws IOException {
        took(1);
        return in.read();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, Math.min(length, MAX_READ_BYTES));
        took(Math.max(count, 0));
        return count;
    }

    /** Bytes that were read again would count twice. */
    @Override
    public boolean markSupported() {
        return false;
    }

    /** Counts input, which need not have been read through this stream. */
    void took(int bytes) {
        barrenBytes += bytes;
        if (barrenBytes > MAX_BYTES_WITHOUT_OUTPUT) {
            throw refusal.apply("goes on for " + (MAX_BYTES_WITHOUT_OUTPUT >> 20) + " MiB without any content");
        }
    }
}
