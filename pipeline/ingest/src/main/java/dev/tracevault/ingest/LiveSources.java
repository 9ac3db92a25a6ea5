package dev.tracevault.ingest;

import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.StagedEvidence;
import dev.tracevault.vault.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;

/** Records in the vault the sources that a collector makes of what it receives. */
public final class LiveSources {
    private LiveSources() {}

    public static void write(RowSink sink, Source source, String name, String kind) {
        // No file repeats such a source, so its fingerprint is that of nothing.
        KnownSource identity = new KnownSource(
                source.id(),
                name,
                kind,
                0,
                0,
                Fingerprint.of(new byte[0], 0),
                source.endOffset(),
                source.endOffset(),
                false,
                null);
        new Reading(name, InputReport.Status.NEW, source, identity, List.of(), List.of())
                .writeRow(sink.writer(Sources.TABLE), Instant.now());
    }

    /** {@code isTraffic} says that the capture is what the source's connections are extracted from. */
    public static void keepEvidence(
            Transaction transaction, Source source, long micros, InputStream pcap, boolean isTraffic, int threads)
            throws IOException {
        StagedEvidence sealed = transaction.stageEvidence(pcap, threads);
        CaptureIndex index = null;
        if (isTraffic) {
            try (OpenContent content = FileInput.contentOf(sealed.openOriginal(threads), bytes -> {})) {
                index = CaptureIndex.build(CaptureFormat.PCAP, content, CaptureIndex.STRETCH_BYTES);
            }
        }
        if (source.lastMicros() == 0) {
            source.includeTime(micros);
        }
        EvidenceKeeper.add(
                transaction,
                transaction.newSink().writer(Evidence.TABLE),
                new EvidenceKeeper.Copy(sealed, index),
                source.id(),
                source.firstMicros(),
                source.lastMicros());
    }
}
