package dev.tracevault.filesystem;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;

/** Reads a channel, up to the size that it had when it was opened. */
record ChannelInput(SeekableByteChannel channel, long size) implements RandomInput {
    private static final int BUFFER_BYTES = 256 << 10;
    private static final int PAGE_BYTES = 4096;

    /**
     * Replaces the JDK's own native buffer, which often starts 16 bytes into a page. On AMD processors the kernel
     * copies to such an address five times more slowly.
     */
    private static final ThreadLocal<ByteBuffer> ALIGNED_BUFFER = ThreadLocal.withInitial(
            () -> ByteBuffer.allocateDirect(BUFFER_BYTES + PAGE_BYTES).alignedSlice(PAGE_BYTES));

    @Override
    public void readFully(long position, byte[] into, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = read(position + done, into, offset + done, length - done);
            if (count < 0) {
                throw new EOFException("the file shrank while it was being read");
            }
            done += count;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private int read(long position, byte[] into, int offset, int length) throws IOException {
        if (channel instanceof FileChannel file) {
            ByteBuffer buffer = ALIGNED_BUFFER.get().clear().limit(Math.min(length, BUFFER_BYTES));
            int count = file.read(buffer, position);
            buffer.get(0, into, offset, buffer.position());
            return count;
        }
        synchronized (this) {
            return channel.position(position).read(ByteBuffer.wrap(into, offset, length));
        }
    }
}
