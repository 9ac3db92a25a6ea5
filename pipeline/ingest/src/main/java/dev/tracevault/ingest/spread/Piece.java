package dev.tracevault.ingest.spread;

import dev.tracevault.filesystem.tasks.Tasks;
import java.io.Serializable;
import java.util.List;

/** The range of an input that one task reads. The last piece has no end. */
record Piece(SharedFile file, long from, long to, List<String> hosts) implements Serializable, Tasks.Located {
    boolean isLast() {
        return to == Long.MAX_VALUE;
    }
}
