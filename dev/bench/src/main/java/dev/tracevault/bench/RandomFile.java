package dev.tracevault.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Makes an input that does not compress and nowhere repeats. */
final class RandomFile {
    private RandomFile() {}

    static Path write(Path file, long bytes) throws IOException {
        SplittableRandom random = new SplittableRandom(bytes);
        byte[] block = new byte[1 << 20];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (long left = bytes; left > 0; left -= block.length) {
                random.nextBytes(block);
                out.write(block, 0, (int) Math.min(left, block.length));
            }
        }
        return file;
    }

    static void requireSame(Path original, Path copy) throws IOException {
        long at = Files.mismatch(original, copy);
        if (at >= 0) {
            throw new IOException(copy + " differs from " + original + " at byte " + at);
        }
    }
}
