package dev.tracevault.seal;

import dev.tracevault.filesystem.RandomInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** A sealed file's original as a read-only channel. */
final class UnsealingChannel implements SeekableByteChannel {
    private static final int MAX_READ_BYTES = 1 << 20;

    private final RandomInput original;
    private long position;
    private boolean open = true;

    UnsealingChannel(RandomInput original) {
        this.original = original;
    }

    @Override
    public synchronized int read(ByteBuffer into) throws IOException {
        if (position >= size()) {
            return -1;
        }
        int count = (int) Math.min(Math.min(into.remaining(), MAX_READ_BYTES), size() - position);
        into.put(PublicExceptions.translating(() -> original.read(position, count)));
        position += count;
        return count;
    }

    @Override
    public synchronized long position() throws IOException {
        requireOpen();
        return position;
    }

    @Override
    public synchronized SeekableByteChannel position(long newPosition) throws IOException {
        requireOpen();
        if (newPosition < 0) {
            throw new IllegalArgumentException("a negative position");
        }
        position = newPosition;
        return this;
    }

    @Override
    public long size() throws IOException {
        requireOpen();
        return original.size();
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public synchronized boolean isOpen() {
        return open;
    }

    @Override
    public synchronized void close() throws IOException {
        open = false;
        original.close();
    }

    private void requireOpen() throws ClosedChannelException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }
}
