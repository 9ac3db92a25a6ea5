package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.StagedEvidence;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Seals the originals of one ingest into its transaction. Rows are then read from the sealed copy, so they match it even
 * if the file is still growing.
 */
final class EvidenceKeeper {
    record Copy(StagedEvidence sealed, @Nullable CaptureIndex index) {}

    private final Vault vault;
    private final Transaction transaction;
    private final int threads;
    private final Set<Long> sourcesWithEvidence = new HashSet<>();
    private final Map<Input, Copy> copies = new HashMap<>();
    private final Map<Long, Copy> bySource = new HashMap<>();

    EvidenceKeeper(Vault vault, Transaction transaction, int threads) {
        this.vault = vault;
        this.transaction = transaction;
        this.threads = threads;
        vault.forEachRow(
                transaction.base().files(Evidence.TABLE),
                List.of(Table.SOURCE_ID),
                row -> sourcesWithEvidence.add(row.getLong(Table.SOURCE_ID)));
    }

    /** Returns the input that stands for the sealed copy. */
    Input copy(Recognised recognised) throws IOException {
        Input input = recognised.input();
        StagedEvidence sealed;
        try (InputStream original = input.original()) {
            sealed = transaction.stageEvidence(original, threads);
        }
        Input copy = FileInput.copyOf(input, sealed.originalBytes(), () -> sealed.openOriginal(threads));
        CaptureIndex index = null;
        if (recognised.family() instanceof TrafficFamily) {
            try (OpenContent content = copy.open(bytes -> {})) {
                index = CaptureIndex.build(
                        CaptureFormat.of(input.head()).orElseThrow(), content, CaptureIndex.STRETCH_BYTES);
            }
        }
        copies.put(input, new Copy(sealed, index));
        return copy;
    }

    /** Keeps an input's copy if it is the whole of a source, new or old, that has no evidence yet. */
    void offer(Recognised recognised, Reading reading) throws IOException {
        boolean repeats = reading.status() == InputReport.Status.ALREADY_INGESTED
                && reading.refusals().isEmpty();
        if ((reading.addsSource() || repeats)
                && sourcesWithEvidence.add(reading.identity().id())) {
            if (!copies.containsKey(recognised.input())) {
                copy(recognised);
            }
            bySource.put(reading.identity().id(), requireNonNull(copies.get(recognised.input())));
        }
    }

    /** Call it once every decoder has finished, when the sources know their times. */
    void writeRows(List<Reading> readings) {
        RowWriter row = transaction.newSink().writer(Evidence.TABLE);
        readings.stream()
                .filter(Reading::addsSource)
                .map(Reading::source)
                .forEach(source -> write(row, source.id(), source.firstMicros(), source.lastMicros()));
        if (!bySource.isEmpty()) {
            vault.forEachRow(
                    transaction.base().files(Sources.TABLE),
                    List.of(Table.TS, Table.SOURCE_ID, Sources.END_TS),
                    old -> write(
                            row, old.getLong(Table.SOURCE_ID), old.getLong(Table.TS), old.getLong(Sources.END_TS)));
        }
    }

    private void write(RowWriter row, long sourceId, long firstMicros, long lastMicros) {
        Copy copy = bySource.remove(sourceId);
        if (copy != null) {
            add(transaction, row, copy, sourceId, firstMicros, lastMicros);
        }
    }

    static void add(
            Transaction transaction, RowWriter row, Copy copy, long sourceId, long firstMicros, long lastMicros) {
        transaction.add(copy.sealed(), firstMicros, lastMicros);
        row.begin(firstMicros, sourceId);
        row.setLong(Evidence.END_TS, lastMicros);
        row.setText(Evidence.FILE, copy.sealed().path());
        row.setLong(Evidence.SIZE, copy.sealed().originalBytes());
        row.setText(Evidence.SHA256, copy.sealed().sha256());
        row.setText(
                Evidence.STRETCHES, copy.index() == null ? null : copy.index().toText());
        row.end();
    }
}
