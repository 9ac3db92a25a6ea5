package dev.tracevault.netflow;

import dev.tracevault.model.RowWriter;
import java.util.ArrayList;
import java.util.List;

/** Flows that wait to become rows, perhaps on another thread. Filling it again allocates nothing. */
public final class FlowBatch implements FlowSink {
    private final List<Flow> flows = new ArrayList<>();
    private int size;

    @Override
    public Flow append() {
        if (size == flows.size()) {
            flows.add(new Flow());
        }
        return flows.get(size++);
    }

    public int size() {
        return size;
    }

    /** Writes the flows as rows of {@code flows}, and empties the batch. */
    public void drainTo(RowWriter rows) {
        for (int index = 0; index < size; index++) {
            flows.get(index).write(rows);
        }
        size = 0;
    }
}
