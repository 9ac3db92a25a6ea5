package dev.tracevault.ingest.input;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** A 64-bit checksum from two CRCs with different polynomials, both of which processors compute in hardware. */
public final class ChunkSum {
    private final CRC32C high = new CRC32C();
    private final CRC32 low = new CRC32();

    public static long of(byte[] bytes, int offset, int length) {
        ChunkSum sum = new ChunkSum();
        sum.add(bytes, offset, length);
        return sum.value();
    }

    public void add(byte[] bytes, int offset, int length) {
        high.update(bytes, offset, length);
        low.update(bytes, offset, length);
    }

    public long value() {
        return high.getValue() << 32 | low.getValue();
    }
}
