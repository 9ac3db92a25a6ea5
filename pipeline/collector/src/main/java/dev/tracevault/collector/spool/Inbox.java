package dev.tracevault.collector.spool;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What has been received and is not yet in the spool, in blocks, up to a limit. Thread-safe. */
public final class Inbox {
    private static final int BLOCK_BYTES = 1 << 20;

    private final long limitBytes;
    private final Deque<byte[]> blocks = new ArrayDeque<>();
    private final ByteBuffer open = ByteBuffer.allocate(BLOCK_BYTES + 2 * Received.MAX_BYTES);
    private long blockBytes;
    private @Nullable Consumer<Received> diversion;

    public Inbox(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Copies the record, unless there is no room. */
    public synchronized boolean offer(Received record) {
        if (!hasRoom(record.maxStoredBytes())) {
            return false;
        }
        add(record);
        closeBlockIfFull();
        return true;
    }

    /** For a sender who can be made to wait. The records go into one block, so a crash keeps all of them or none. */
    public synchronized void put(Received record, Received... others) throws InterruptedException {
        long bytes = record.maxStoredBytes();
        for (Received other : others) {
            bytes += other.maxStoredBytes();
        }
        while (!hasRoom(bytes)) {
            wait();
        }
        add(record);
        for (Received other : others) {
            add(other);
        }
        closeBlockIfFull();
    }

    /** Gives up on the spool: all that waits here, and all that comes later, goes to the action instead. */
    public synchronized void divertTo(Consumer<Received> action) {
        diversion = action;
        for (byte[] block : peekAll()) {
            Received.readAll(block, action);
            remove();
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

    private boolean hasRoom(long bytes) {
        return blockBytes + bytes <= limitBytes;
    }

    private void add(Received record) {
        if (diversion == null) {
            record.writeTo(open);
        } else {
            diversion.accept(record);
        }
    }

    private void closeBlockIfFull() {
        if (open.position() >= BLOCK_BYTES) {
            closeBlock();
        }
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
