package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.RandomInput;
import java.io.EOFException;
import java.io.IOException;
import java.io.Serializable;

/**
 * A file's size at one moment, with checksums of the first and last bytes up to that size. They still fit after the file
 * has grown, moved or been copied, but not after it has been truncated or replaced.
 */
public record FileMarks(long size, long startSum, long endSum) implements Serializable {
    private static final int SUMMED_BYTES = 1024;
    private static final long UNREADABLE = -1;

    static FileMarks of(RandomInput file) throws EOFException {
        return of(file, file.size());
    }

    boolean fit(RandomInput file) {
        try {
            return file.size() >= size && equals(of(file, size));
        } catch (EOFException shrunk) {
            return false;
        }
    }

    private static FileMarks of(RandomInput file, long size) throws EOFException {
        int length = (int) Math.min(size, SUMMED_BYTES);
        return new FileMarks(size, sum(file, 0, length), sum(file, size - length, length));
    }

    private static long sum(RandomInput file, long position, int length) throws EOFException {
        try {
            return ChunkSum.of(file.read(position, length), 0, length);
        } catch (EOFException e) {
            throw e;
        } catch (IOException badBlock) {
            return UNREADABLE; // What comes before it can still be kept. The decoder reports it.
        }
    }
}
