package dev.tracevault.filesystem;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.StreamCapabilities;

/**
 * A channel that either reads a Hadoop file at any position, or writes one from start to end. Buffers must be on the
 * heap.
 */
abstract class HadoopChannel extends FileChannel {
    long position;

    static FileChannel reading(RandomInput in) {
        long size = in.size();
        return new HadoopChannel() {
            @Override
            public int read(ByteBuffer into, long from) throws IOException {
                if (from >= size) {
                    return -1;
                }
                int count = (int) Math.min(into.remaining(), size - from);
                in.readFully(from, into.array(), into.arrayOffset() + into.position(), count);
                into.position(into.position() + count);
                return count;
            }

            @Override
            public FileChannel position(long newPosition) {
                position = newPosition;
                return this;
            }

            @Override
            public long size() {
                return size;
            }

            @Override
            protected void implCloseChannel() throws IOException {
                in.close();
            }
        };
    }

    static FileChannel writing(FSDataOutputStream out, boolean syncOnClose) {
        return new HadoopChannel() {
            @Override
            public int write(ByteBuffer from) throws IOException {
                int count = from.remaining();
                out.write(from.array(), from.arrayOffset() + from.position(), count);
                from.position(from.limit());
                position += count;
                return count;
            }

            @Override
            public long size() {
                return position;
            }

            /** Does nothing on an object store, where a file appears, durably, only when it is closed. */
            @Override
            public void force(boolean metadata) throws IOException {
                if (out.hasCapability(StreamCapabilities.HSYNC)) {
                    out.hsync();
                }
            }

            @Override
            protected void implCloseChannel() throws IOException {
                try (out) {
                    if (syncOnClose) {
                        force(true);
                    }
                }
            }
        };
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = read(into, position);
        position += Math.max(count, 0);
        return count;
    }

    @Override
    public int read(ByteBuffer into, long from) throws IOException {
        throw new NonReadableChannelException();
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        throw new NonWritableChannelException();
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public void force(boolean metadata) throws IOException {}

    @Override
    public FileChannel position(long newPosition) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long read(ByteBuffer[] into, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] from, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int write(ByteBuffer from, long at) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileChannel truncate(long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferTo(long from, long count, WritableByteChannel target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long at, long count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long from, long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock lock(long from, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock tryLock(long from, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }
}
