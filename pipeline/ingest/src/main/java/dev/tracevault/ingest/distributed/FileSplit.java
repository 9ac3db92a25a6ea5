package dev.tracevault.ingest.distributed;

import dev.tracevault.filesystem.tasks.Tasks;
import java.io.Serializable;
import java.util.List;

/** The range of an input that one task reads. The last split has no end. */
record FileSplit(SharedFile file, long from, long to, List<String> hosts) implements Serializable, Tasks.Located {
    boolean isLast() {
        return to == Long.MAX_VALUE;
    }
}
