package dev.tracevault.filesystem;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;

/** Bytes that any thread can read anywhere. */
public interface RandomInput extends Closeable {
    long size();

    /** Throws {@link java.io.EOFException} if there are fewer bytes. */
    void readFully(long position, byte[] into, int offset, int length) throws IOException;

    /** A file, up to the size that it has now. */
    static RandomInput open(Path file) throws IOException {
        return Places.isLocal(file) ? of(FileChannel.open(file)) : HadoopInput.open(file);
    }

    /** Closing it closes the channel. */
    static RandomInput of(SeekableByteChannel channel) throws IOException {
        return new ChannelInput(channel, channel.size());
    }

    default byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        readFully(position, bytes, 0, length);
        return bytes;
    }

    /** Reads from there to the end. Closing the stream leaves this open. */
    default InputStream streamFrom(long start) {
        return new BulkInputStream() {
            private long position = start;

            @Override
            protected int readSome(byte[] into, int offset, int length) throws IOException {
                int count = (int) Math.min(length, size() - position);
                if (count <= 0) {
                    return -1;
                }
                readFully(position, into, offset, count);
                position += count;
                return count;
            }
        };
    }
}
