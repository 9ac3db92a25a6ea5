package dev.tracevault.ingest.input;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.compress.compressors.CompressorInputStream;
import org.jspecify.annotations.Nullable;

/** An input's bytes, decompressed if need be. It gives every byte that comes before a failure, and then the failure. */
final class PlainStream extends InputStream {
    private static final int BUFFER_BYTES = 64 << 10;

    private final InputStream stream;
    private final @Nullable Compression compression;
    private final @Nullable Expansion expansion;
    private @Nullable IOException failure;

    private PlainStream(InputStream stream, @Nullable Compression compression, @Nullable Expansion expansion) {
        this.stream = stream;
        this.compression = compression;
        this.expansion = expansion;
    }

    /** Reading it throws {@link OversizeException} if it is a decompression bomb. */
    static PlainStream of(InputStream stored) throws IOException {
        InputStream buffered = new BufferedInputStream(stored, BUFFER_BYTES);
        buffered.mark(Compression.SIGNATURE_BYTES);
        Compression compression =
                Compression.of(buffered.readNBytes(Compression.SIGNATURE_BYTES)).orElse(null);
        buffered.reset();
        if (compression == null) {
            return new PlainStream(buffered, null, null);
        }
        try {
            Expansion expansion = new Expansion(buffered, compression::refusal);
            return new PlainStream(compression.open(expansion), compression, expansion);
        } catch (OversizeException e) {
            buffered.close();
            throw e;
        } catch (IOException e) {
            buffered.close();
            throw compression.explain(e);
        }
    }

    /**
     * Reads the first bytes. If reading fails after some bytes, they are returned, and a later read throws the failure.
     */
    byte[] readHead() throws IOException {
        byte[] head = new byte[Input.HEAD_BYTES];
        int length = 0;
        try {
            for (int count = 0; count >= 0 && length < head.length; length += Math.max(count, 0)) {
                count = read(head, length, head.length - length);
            }
        } catch (IOException e) {
            if (length == 0) {
                throw e;
            }
        }
        return Arrays.copyOf(head, length);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (failure != null) {
            throw failure;
        }
        long before = decompressedBytes();
        try {
            int count = stream.read(into, offset, length);
            if (expansion != null && count > 0) {
                expansion.countOutput(into, offset, count);
            }
            return count;
        } catch (IOException e) {
            failure = compression == null ? e : compression.explain(e);
            // A decompressor that fails has often filled part of the buffer already.
            int salvaged = (int) (decompressedBytes() - before);
            if (salvaged == 0) {
                throw failure;
            }
            return salvaged;
        }
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private long decompressedBytes() {
        return stream instanceof CompressorInputStream decompressor ? decompressor.getBytesRead() : 0;
    }
}
