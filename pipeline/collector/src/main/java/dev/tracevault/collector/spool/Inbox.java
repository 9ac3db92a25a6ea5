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
    private final ByteBuffer open = ByteBuffer.allocate(BLOCK_BYTES + 2 * SpoolRecord.MAX_BYTES);
    private long blockBytes;
    private @Nullable Consumer<SpoolRecord> diversion;

    public Inbox(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Copies the record, unless there is no room. */
    public synchronized boolean offer(SpoolRecord record) {
        RecordCodec.Stored stored = RecordCodec.encode(record);
        if (!hasRoom(stored.maxBytes())) {
            return false;
        }
        add(record, stored);
        closeBlockIfFull();
        return true;
    }

    /** Waits for room if it must. The records go into one block, so a crash keeps all of them or none. */
    public synchronized void put(SpoolRecord record, SpoolRecord... others) throws InterruptedException {
        RecordCodec.Stored stored = RecordCodec.encode(record);
        RecordCodec.Stored[] storedOthers = new RecordCodec.Stored[others.length];
        long bytes = stored.maxBytes();
        for (int index = 0; index < others.length; index++) {
            storedOthers[index] = RecordCodec.encode(others[index]);
            bytes += storedOthers[index].maxBytes();
        }
        while (!hasRoom(bytes)) {
            wait();
        }
        add(record, stored);
        for (int index = 0; index < others.length; index++) {
            add(others[index], storedOthers[index]);
        }
        closeBlockIfFull();
    }

    /** Gives up on the spool: all that waits here, and all that comes later, goes to the action instead. */
    public synchronized void divertTo(Consumer<SpoolRecord> action) {
        diversion = action;
        for (byte[] block : peekAll()) {
            RecordCodec.readAll(block, action);
            remove();
        }
    }

    /** Returns every block so far, oldest first. A block stays here until it is {@link #remove}d. */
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

    private void add(SpoolRecord record, RecordCodec.Stored stored) {
        if (diversion == null) {
            stored.writeTo(open);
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
