package dev.tracevault.ingest.commit;

import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.seal.internal.KeyRing;
import org.jspecify.annotations.Nullable;

/**
 * How to ingest.
 *
 * @param allowOverlap whether to read an input whole although it seems to repeat part of a source in the vault
 * @param sealedKeys opens the inputs that are sealed
 */
public record IngestOptions(
        DecodingOptions decoding,
        @Nullable String sensor,
        int threads,
        boolean allowOverlap,
        boolean keepEvidence,
        KeyRing sealedKeys) {
    public IngestOptions(DecodingOptions decoding, @Nullable String sensor, int threads) {
        this(decoding, sensor, threads, false, false, KeyRing.empty());
    }
}
