package dev.tracevault.capture;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.LongStream;

/** What an analyzer must do so that a packet which is in several captures counts once. */
public final class OverlapChecks implements Serializable {
    public static final OverlapChecks NONE = new OverlapChecks(false, LongStream.empty());

    private static final long serialVersionUID = 1;

    private final boolean comparesFiles;
    private final long[] edgeSeconds;

    /**
     * @param comparesFiles whether to leave out a packet that another file of the same ingest has too
     * @param edgeSeconds the clock seconds whose packets are listed in {@link dev.tracevault.model.tables.EdgePackets}
     */
    public OverlapChecks(boolean comparesFiles, LongStream edgeSeconds) {
        this.comparesFiles = comparesFiles;
        this.edgeSeconds = edgeSeconds.sorted().distinct().toArray();
    }

    boolean comparesFiles() {
        return comparesFiles;
    }

    boolean hasEdges() {
        return edgeSeconds.length > 0;
    }

    boolean isEdge(long second) {
        return Arrays.binarySearch(edgeSeconds, second) >= 0;
    }
}
