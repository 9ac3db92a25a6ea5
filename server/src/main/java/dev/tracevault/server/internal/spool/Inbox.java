package dev.tracevault.server.internal.spool;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** What has been received and is not yet in the spool, in blocks, up to a limit. Thread-safe. */
public final class Inbox {
    private static final int BLOCK_BYTES = 1 << 20;

    private final long limitBytes;
    private final Deque<byte[]> blocks = new ArrayDeque<>();
    private final ByteBuffer open = ByteBuffer.allocate(BLOCK_BYTES + 2 * Received.MAX_BYTES);
    private long blockBytes;

    public Inbox(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Copies the record, unless there is no room. */
    public synchronized boolean offer(Received record) {
        if (blockBytes + record.maxStoredBytes() > limitBytes) {
            return false;
        }
        record.writeTo(open);
        if (open.position() >= BLOCK_BYTES) {
            closeBlock();
        }
        return true;
    }

    /** For a sender who can be made to wait. */
    public synchronized void put(Received record) throws InterruptedException {
        while (!offer(record)) {
            wait();
        }
    }

    /** Everything so far, oldest first. It stays here until each block is {@link #remove}d. */
    synchronized List<byte[]> peekAll() {
        closeBlock();
        return List.copyOf(blocks);
    }

    synchronized void remove() {
        blockBytes -= blocks.remove().length;
        notifyAll();
    }

    private void closeBlock() {
        if (open.position() > 0) {
            byte[] block = new byte[open.position()];
            open.flip().get(block).clear();
            blocks.add(block);
            blockBytes += block.length;
        }
    }
}
