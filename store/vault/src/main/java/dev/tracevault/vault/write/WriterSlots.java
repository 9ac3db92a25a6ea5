package dev.tracevault.vault.write;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides which open file a thread may write to, and which file must be finished when too many are open. Thread-safe.
 */
final class WriterSlots {
    /** A file that stays idle while every slot is taken this many times has probably received its last row. */
    private static final int STALE_AFTER_ROUNDS = 8;

    private record Idle(DataFileWriter writer, long sinceTurn) {}

    private final int capacity;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition released = lock.newCondition();
    private final List<Partition> busy = new ArrayList<>();
    private final Deque<Idle> idleOldestFirst = new ArrayDeque<>();
    private long turn;

    WriterSlots(int capacity) {
        this.capacity = capacity;
    }

    /**
     * Waits for a slot, which the caller must {@link #release}. Returns the slot's open file, if it has one. If that
     * file belongs to another partition, the caller must finish it first.
     */
    @Nullable
    DataFileWriter take(Partition partition) {
        lock.lock();
        try {
            Idle own = newestIdle(partition);
            while (own == null && isFull() && !mayEvictFor(partition)) {
                released.awaitUninterruptibly();
                own = newestIdle(partition);
            }
            Idle taken = own == null && isFull() ? idleOldestFirst.getFirst() : own;
            busy.add(partition);
            turn++;
            if (taken == null) {
                return null;
            }
            idleOldestFirst.remove(taken);
            return taken.writer();
        } finally {
            lock.unlock();
        }
    }

    /** Frees a slot and leaves {@code writer} open in it. The writer is null if no file could be opened. */
    void release(Partition partition, @Nullable DataFileWriter writer) {
        lock.lock();
        try {
            busy.remove(partition);
            if (writer != null) {
                idleOldestFirst.addLast(new Idle(writer, turn));
            }
            released.signalAll();
        } finally {
            lock.unlock();
        }
    }

    List<DataFileWriter> removeIdle() {
        lock.lock();
        try {
            List<DataFileWriter> writers =
                    idleOldestFirst.stream().map(Idle::writer).toList();
            idleOldestFirst.clear();
            return writers;
        } finally {
            lock.unlock();
        }
    }

    private boolean isFull() {
        return busy.size() + idleOldestFirst.size() == capacity;
    }

    /**
     * Whether the oldest idle file may be finished to make room. A thread whose partition has a busy file waits
     * instead, unless that oldest file is stale, because threads that closed each other's files would leave thousands
     * of tiny ones.
     */
    private boolean mayEvictFor(Partition partition) {
        Idle oldest = idleOldestFirst.peekFirst();
        return oldest != null
                && (!busy.contains(partition) || turn - oldest.sinceTurn() > (long) STALE_AFTER_ROUNDS * capacity);
    }

    private @Nullable Idle newestIdle(Partition partition) {
        Idle newest = null;
        for (Idle idle : idleOldestFirst) {
            if (idle.writer().partition().equals(partition)) {
                newest = idle;
            }
        }
        return newest;
    }
}
