package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.RandomInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Seals a file in separate steps, so that different machines can each seal a run of whole parts. The header, the runs
 * and the index are then joined.
 */
public final class PartRuns {
    private PartRuns() {}

    public static byte[] header(Parts parts) {
        return parts.header().bytes();
    }

    /**
     * Writes the parts for the original's bytes between {@code from} and {@code to}, and returns their lengths for the
     * index.
     */
    public static List<Integer> seal(
            byte[] header, KeyRing keys, RandomInput plain, long from, long to, OutputStream out) throws IOException {
        Parts parts = Parts.read(new ByteArrayInputStream(header), keys);
        int partBytes = parts.header().partBytes;
        List<Integer> lengths = new ArrayList<>();
        try (PartWriter writer = new PartWriter(
                parts, Destination.of(out), false, true, 1, stored -> lengths.add(stored - Integer.BYTES))) {
            for (long position = from; position < to; position += partBytes) {
                long start = position;
                int length = (int) Math.min(partBytes, to - start);
                writer.add(
                        parts.maxStoredBytes(length),
                        part -> parts.seal(start / partBytes, plain.streamFrom(start), length, part));
            }
            writer.finish();
        }
        return lengths;
    }

    public static byte[] index(Parts parts, long plainBytes, List<Integer> lengths) throws IOException {
        return new PartIndex(plainBytes, lengths).seal(parts);
    }
}
