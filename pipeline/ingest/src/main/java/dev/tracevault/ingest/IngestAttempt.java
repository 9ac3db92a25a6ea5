package dev.tracevault.ingest;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.StagedEvidence;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One try at reading inputs and committing their rows, on the vault as it is when the try begins. */
final class IngestAttempt {
    private final Vault vault;
    private final IngestOptions options;
    private final Progress progress;
    private final @Nullable Tasks cluster;
    private final List<Reading> readings = new ArrayList<>();
    private final List<InputReport> unopened = new ArrayList<>();
    private final ExporterStates exporterStates;
    private @Nullable Recognised beingRead;
    private long doneBytes;
    private long totalBytes;

    IngestAttempt(Vault vault, IngestOptions options, Progress progress, @Nullable Tasks cluster) {
        this.cluster = cluster;
        this.vault = vault;
        this.options = options;
        this.progress = progress;
        this.exporterStates = new ExporterStates(vault, options.sensor());
    }

    /** Returns nothing, and commits nothing, if another writer has meanwhile added what may be the same source,
     * or exports of the same exporter. */
    Optional<IngestSummary> run(List<Recognised> inputs) {
        boolean sizesKnown =
                inputs.stream().allMatch(recognised -> recognised.input().isRepeatable());
        totalBytes = sizesKnown
                ? inputs.stream()
                        .mapToLong(recognised -> recognised.input().storedBytes())
                        .sum()
                : -1;
        try (Transaction transaction = vault.begin(options.sensor());
                Workers workers = new Workers(options.threads())) {
            EvidenceKeeper keeper =
                    options.keepEvidence() ? new EvidenceKeeper(vault, transaction, options.threads()) : null;
            decode(inputs, transaction, keeper, workers);
            if (keeper != null) {
                keeper.writeRows(readings);
            }
            readings.stream()
                    .filter(Reading::addsSource)
                    .findFirst()
                    .ifPresent(first -> exporterStates.write(transaction, first.source()));
            RowWriter sources = transaction.newSink().writer(Sources.TABLE);
            Instant now = Instant.now();
            readings.stream().filter(Reading::addsSource).forEach(reading -> reading.writeRow(sources, now));
            // A pipe cannot be read again, so its state is kept beside the other writer's, and merged with it later.
            if (!transaction.commit(
                    workers, others -> overlapsAny(others) || (sizesKnown && exporterStates.conflictsWith(others)))) {
                return Optional.empty();
            }
            List<InputReport> reports = Stream.concat(readings.stream().map(Reading::report), unopened.stream())
                    .toList();
            return Optional.of(new IngestSummary(
                    reports,
                    transaction.rowsByTable(),
                    transaction.warning().stream().toList()));
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** After a failure, the input that was being read here, and not by a cluster's tasks. */
    Optional<Recognised> beingRead() {
        return Optional.ofNullable(beingRead);
    }

    private void decode(
            List<Recognised> inputs, Transaction transaction, @Nullable EvidenceKeeper keeper, Executor workers) {
        SourceIndex index = new SourceIndex();
        KnownSource.readAll(vault, transaction.base().files(Sources.TABLE)).forEach(index::add);
        NewRecordReader reader = new NewRecordReader(index, options, workers, this::advance);
        Map<InputFamily, InputFamily.Decoder> decoders = new LinkedHashMap<>();
        Spread spread = cluster == null ? null : new Spread(cluster, vault, transaction, options, exporterStates);
        List<Recognised> readable = spread == null ? inputs : share(inputs, spread);
        for (Recognised input : readable) {
            InputFamily.Decoder decoder = decoders.computeIfAbsent(input.family(), family -> {
                InputFamily.Decoder made = spread == null
                        ? family.newDecoder(transaction::newSink, workers)
                        : family.newDecoder(
                                spread,
                                readable.stream()
                                        .filter(other -> other.family().equals(family))
                                        .toList());
                made.recall(vault, transaction.base().files(Sources.TABLE));
                made.resume(exporterStates);
                return made;
            });
            beingRead = spread == null ? input : null;
            try {
                Reading reading = reader.read(input, decoding(input, decoder, keeper, transaction));
                if (keeper != null) {
                    keeper.offer(input, reading);
                }
                readings.add(reading);
            } catch (IOException e) {
                unopened.add(InputReport.unreadable(input.input().name(), InputFinder.explain(e)));
            }
        }
        beingRead = null;
        decoders.values().forEach(InputFamily.Decoder::finish);
    }

    private List<Recognised> share(List<Recognised> inputs, Spread spread) {
        List<Recognised> shared = new ArrayList<>();
        for (Recognised input : inputs) {
            try {
                shared.add(spread.share(input));
            } catch (IOException e) {
                unopened.add(InputReport.unreadable(input.input().name(), InputFinder.explain(e)));
            }
        }
        return shared;
    }

    private NewRecordReader.Decoding decoding(
            Recognised input, InputFamily.Decoder decoder, @Nullable EvidenceKeeper keeper, Transaction transaction) {
        return new NewRecordReader.Decoding() {
            @Override
            public Input readable() throws IOException {
                if (keeper != null) {
                    return keeper.copy(input);
                }
                // A capture is read twice where it overlaps the next, so a pipe is first sealed into the staging area.
                boolean mayOverlap =
                        input.family() instanceof TrafficFamily && input.order().nextMicros() != Long.MAX_VALUE;
                if (input.input().isRepeatable() || !mayOverlap) {
                    return input.input();
                }
                try (InputStream original = input.input().original()) {
                    StagedEvidence sealed = transaction.stageEvidence(original, options.threads());
                    return FileInput.copyOf(
                            input.input(), sealed.originalBytes(), () -> sealed.openOriginal(options.threads()));
                }
            }

            @Override
            public void decode(Input readable, Source source, Content content) {
                decoder.read(input.readFrom(readable), source, content);
            }
        };
    }

    private boolean overlapsAny(List<DataFile> committedMeanwhile) {
        List<KnownSource> theirs = KnownSource.readAll(vault, committedMeanwhile);
        Set<Long> ids = theirs.stream().map(KnownSource::id).collect(Collectors.toSet());
        Set<Long> headSums = theirs.stream().map(KnownSource::headSum).collect(Collectors.toSet());
        return readings.stream()
                .filter(Reading::addsSource)
                .map(Reading::identity)
                .anyMatch(ours -> ids.contains(ours.id()) || headSums.contains(ours.headSum()));
    }

    private synchronized void advance(long bytes) {
        doneBytes += bytes;
        progress.advanced(totalBytes < 0 ? doneBytes : Math.min(doneBytes, totalBytes), totalBytes);
    }
}
