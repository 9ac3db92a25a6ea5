package dev.tracevault.vault.file;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileRange;

/** A Hadoop input stream over a {@link CheckedFile}. Closing it leaves the file open. */
final class CheckedInput extends FSInputStream {
    private final CheckedFile file;
    private long position;

    CheckedInput(CheckedFile file) {
        this.file = file;
    }

    @Override
    public int read(long from, byte[] buffer, int offset, int length) throws IOException {
        return file.read(from, buffer, offset, length);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = read(position, buffer, offset, length);
        position += Math.max(count, 0);
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate) throws IOException {
        for (FileRange range : ranges) {
            if (range.getOffset() + range.getLength() > file.size()) {
                throw new EOFException("a column reaches past the end of the file");
            }
            byte[] bytes = new byte[range.getLength()];
            readFully(range.getOffset(), bytes);
            range.setData(CompletableFuture.completedFuture(ByteBuffer.wrap(bytes)));
        }
    }

    @Override
    public void seek(long position) {
        this.position = position;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public boolean seekToNewSource(long position) {
        return false;
    }
}
