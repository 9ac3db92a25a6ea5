package dev.tracevault.vault.write;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows by partition until there are enough to write. Without it, input whose times jump between more days than
 * there are open files would make a file for almost every row. Thread-safe.
 */
public final class Backlog {
    private static final int FIRST_CAPACITY = 8;

    private final long maxBytes;
    private final Map<Partition, RowBatch> batches = new HashMap<>();
    private long bytes;

    public Backlog(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Copies the rows, and returns batches of one partition each that the caller must now write. */
    public synchronized List<RowBatch> add(RowBatch rows) {
        List<RowBatch> due = new ArrayList<>();
        for (int row = 0; row < rows.size(); row++) {
            Partition partition = rows.partition(row);
            RowBatch batch = remove(partition);
            if (batch == null) {
                batch = new RowBatch(rows.table(), FIRST_CAPACITY);
            } else if (!batch.hasRoom()) {
                batch = batch.grown();
            }
            batch.copyRow(rows, row);
            if (batch.isFull()) {
                due.add(batch);
            } else {
                batches.put(partition, batch);
                bytes += batch.memoryBytes();
            }
        }
        while (bytes > maxBytes) {
            RowBatch largest = Collections.max(batches.values(), Comparator.comparingInt(RowBatch::size));
            remove(largest.partition(0));
            due.add(largest);
        }
        return due;
    }

    public synchronized @Nullable RowBatch remove(Partition partition) {
        RowBatch batch = batches.remove(partition);
        if (batch != null) {
            bytes -= batch.memoryBytes();
        }
        return batch;
    }

    public synchronized List<Partition> partitions() {
        return List.copyOf(batches.keySet());
    }
}
