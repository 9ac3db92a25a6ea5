package dev.tracevault.ingest;

import dev.tracevault.seal.internal.KeyRing;
import org.jspecify.annotations.Nullable;

/**
 * How to ingest.
 *
 * @param packets whether to keep a row for each packet
 * @param allowOverlap whether to read an input whole although it seems to repeat part of a source in the vault
 * @param sealedKeys opens the inputs that are sealed
 * @param keepDuplicates whether a packet that a capture holds twice counts twice
 */
public record IngestOptions(
        boolean packets,
        @Nullable String sensor,
        int threads,
        boolean allowOverlap,
        FlowOptions flows,
        LocalTimes localTimes,
        boolean keepEvidence,
        KeyRing sealedKeys,
        boolean keepDuplicates) {
    public IngestOptions(
            boolean packets,
            @Nullable String sensor,
            int threads,
            boolean allowOverlap,
            FlowOptions flows,
            LocalTimes localTimes) {
        this(packets, sensor, threads, allowOverlap, flows, localTimes, false, KeyRing.empty(), false);
    }

    public IngestOptions(boolean packets, @Nullable String sensor, int threads, boolean allowOverlap) {
        this(packets, sensor, threads, allowOverlap, FlowOptions.DEFAULTS, LocalTimes.UNSTATED);
    }
}
