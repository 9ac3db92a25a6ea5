package dev.tracevault.ingest.input;

import java.io.IOException;
import java.io.InputStream;

/** Lets other modules read the compression formats that ingest reads, within the same limits. */
public final class Decompression {
    private Decompression() {}

    public static boolean isCompressed(byte[] firstBytes) {
        return Compression.of(firstBytes).isPresent();
    }

    /** Reading it throws {@link OversizeException} if it is a decompression bomb. */
    public static InputStream open(InputStream stored) throws IOException {
        return PlainStream.of(stored);
    }
}
