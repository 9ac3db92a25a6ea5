package dev.tracevault.ingest.commit;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.extract.CaptureIndex;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.format.TrafficFormat;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.StagedEvidence;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Seals the original files of one ingest into its commit. Rows are then decoded from the sealed copy, so that rows and
 * evidence match even if the file is still growing.
 */
public final class EvidenceKeeper {
    private record Copy(StagedEvidence sealed, @Nullable CaptureIndex index) {}

    private final Vault vault;
    private final Transaction transaction;
    private final int threads;
    private final Set<Long> sourcesWithEvidence = new HashSet<>();
    private final Map<Long, DataFile> setAsideBySource = new HashMap<>();
    private final Map<Input, Copy> copies = new HashMap<>();
    private final Map<Long, Copy> bySource = new HashMap<>();

    public EvidenceKeeper(IngestCommit commit, int threads) {
        this.vault = commit.vault();
        this.transaction = commit.transaction();
        this.threads = threads;
        Map<String, DataFile> setAside =
                transaction.base().setAside().stream().collect(Collectors.toMap(DataFile::path, file -> file));
        vault.forEachRow(
                transaction.base().files(Evidence.TABLE),
                List.of(Table.SOURCE_ID, Evidence.FILE),
                row -> Optional.ofNullable(setAside.get(row.getText(Evidence.FILE)))
                        .ifPresentOrElse(
                                file -> setAsideBySource.put(row.getLong(Table.SOURCE_ID), file),
                                () -> sourcesWithEvidence.add(row.getLong(Table.SOURCE_ID))));
    }

    /**
     * Seals a capture that a collector has made of what it received.
     *
     * @param isTraffic whether the source's connections are to be extracted from it, which needs an index
     */
    public static void keepLive(IngestCommit commit, Source source, InputStream pcap, boolean isTraffic, int threads)
            throws IOException {
        Transaction transaction = commit.transaction();
        StagedEvidence sealed = transaction.stageEvidence(pcap, threads);
        CaptureIndex index = null;
        if (isTraffic) {
            try (OpenContent content = FileInput.contentOf(sealed.openOriginal(threads), bytes -> {})) {
                index = CaptureIndex.build(CaptureFormat.PCAP, content, CaptureIndex.STRETCH_BYTES);
            }
        }
        add(
                transaction,
                transaction.newSink().writer(Evidence.TABLE),
                new Copy(sealed, index),
                source.id(),
                source.firstMicros(),
                source.lastMicros());
    }

    /** Seals a copy of the input, and returns an input that reads the copy. */
    public Input copy(Recognised recognised) throws IOException {
        Copy copy = seal(recognised, transaction, threads);
        copies.put(recognised.input(), copy);
        return readerOf(recognised.input(), copy.sealed(), threads);
    }

    /** Seals a file that has been decoded already, as the evidence of its source. */
    public static void keep(Transaction transaction, Recognised file, Source source, int threads) throws IOException {
        add(
                transaction,
                transaction.newSink().writer(Evidence.TABLE),
                seal(file, transaction, threads),
                source.id(),
                source.firstMicros(),
                source.lastMicros());
    }

    private static Input readerOf(Input input, StagedEvidence sealed, int threads) throws IOException {
        return FileInput.copyOf(input, sealed.originalBytes(), () -> sealed.openOriginal(threads));
    }

    private static Copy seal(Recognised recognised, Transaction transaction, int threads) throws IOException {
        Input input = recognised.input();
        StagedEvidence sealed;
        try (InputStream original = input.original()) {
            sealed = transaction.stageEvidence(original, threads);
        }
        CaptureIndex index = null;
        if (recognised.format() instanceof TrafficFormat) {
            try (OpenContent content = readerOf(input, sealed, threads).open(bytes -> {})) {
                index = CaptureIndex.build(
                        CaptureFormat.of(input.head()).orElseThrow(), content, CaptureIndex.STRETCH_BYTES);
            }
        }
        return new Copy(sealed, index);
    }

    /** Keeps the input as evidence if it holds the whole of a source, new or old, that has no evidence yet. */
    public void offer(Recognised recognised, InputOutcome outcome) throws IOException {
        boolean repeats = outcome.status() == InputReport.Status.ALREADY_INGESTED;
        if ((outcome.addsSource() || repeats)
                && sourcesWithEvidence.add(outcome.identity().id())) {
            if (!copies.containsKey(recognised.input())) {
                copy(recognised);
            }
            bySource.put(outcome.identity().id(), requireNonNull(copies.get(recognised.input())));
        }
    }

    /**
     * Writes the rows of {@code evidence}. Call it once every decoder has finished, when the sources know their times.
     */
    public void writeRows(List<InputOutcome> outcomes) {
        // A new copy takes the place of a damaged one.
        setAsideBySource.keySet().retainAll(bySource.keySet());
        if (!setAsideBySource.isEmpty()) {
            setAsideBySource.values().forEach(transaction.correction()::endSetAside);
            transaction.delete(Deletion.ofSources(
                    vault, Evidence.TABLE, transaction.base().files(Evidence.TABLE), setAsideBySource.keySet()));
        }
        RowWriter row = transaction.newSink().writer(Evidence.TABLE);
        outcomes.stream()
                .filter(InputOutcome::addsSource)
                .map(InputOutcome::source)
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

    private static void add(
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
