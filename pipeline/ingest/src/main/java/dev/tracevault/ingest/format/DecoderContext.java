package dev.tracevault.ingest.format;

import dev.tracevault.capture.OverlapChecks;
import dev.tracevault.model.RowSink;
import dev.tracevault.netflow.SavedState;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a driver gives a decoder.
 *
 * @param sinks makes a sink for one thread's rows
 * @param savedState reads what decoders returned at the end of earlier ingests
 */
public record DecoderContext(
        DecodingOptions options,
        Supplier<RowSink> sinks,
        Executor workers,
        int threads,
        Supplier<List<SavedState>> savedState,
        OverlapChecks overlaps) {
    /** For a cluster's task, which has one thread. */
    public static DecoderContext ofTask(DecodingOptions options, Supplier<RowSink> sinks, List<SavedState> saved) {
        return new DecoderContext(options, sinks, Runnable::run, 1, () -> saved, OverlapChecks.NONE);
    }

    public DecoderContext with(OverlapChecks checks) {
        return new DecoderContext(options, sinks, workers, threads, savedState, checks);
    }
}
