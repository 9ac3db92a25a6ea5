package dev.tracevault.ingest.replace;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.SourceOptions;
import dev.tracevault.ingest.commit.SourceRemoval;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.replace.Rereader.Item;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Source;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stored sources, decoded again as they were at first, into a transaction that is never committed. Their rows can be
 * read until it is closed.
 */
final class Replay implements AutoCloseable {
    /** Sources with equal keys are decoded as one stream. */
    private record BatchKey(
            Family family, SourceOptions options, @Nullable ZoneId zone, Object stream) {}

    private final Vault vault;
    private final Transaction scratch;
    private final Originals originals;
    private final AdjacentSources neighbours;
    private final Rereader rereader;
    private List<DataFile> files = List.of();
    private final Map<Long, Source> readings = new HashMap<>();

    /** {@code damaged} are the files that must not be read, although no commit may have set them aside yet. */
    Replay(Vault vault, List<DataFile> damaged, Originals originals, AdjacentSources neighbours, Rereader rereader) {
        this.vault = vault;
        this.scratch = vault.begin(null);
        this.originals = originals;
        this.neighbours = neighbours;
        this.rereader = rereader;
        damaged.stream()
                .filter(file -> !scratch.base().hasRemoved(file.path()))
                .forEach(scratch.correction()::setAside);
    }

    /**
     * Decodes sources whose originals are all at hand. Call it once.
     *
     * @param given the options of a source that was stored without any
     * @param comparesAll whether to leave out known records even of a source that had none when it was stored
     * @param usesContext whether a flow export may learn from the exports before it
     */
    void run(List<SourceRow> sources, IngestOptions given, boolean comparesAll, boolean usesContext) {
        boolean compares = comparesAll
                || sources.stream()
                        .anyMatch(source -> !source.known().holderIds().isEmpty());
        if (compares) {
            hide(SourceRow.idsOf(sources));
        }
        Map<BatchKey, List<SourceRow>> batches = new LinkedHashMap<>();
        sources.stream()
                .sorted(Comparator.comparingLong(SourceRow::ingestedAt))
                .forEach(source -> batches.computeIfAbsent(keyOf(source), key -> new ArrayList<>())
                        .add(source));
        Snapshot before = scratch.staged(rereader.workers());
        batches.forEach((key, batch) -> decode(batch, optionsFor(key, given, compares), usesContext));
        files = scratch.staged(rereader.workers()).filesAddedSince(before);
    }

    /** Hides some sources, and returns what remains. */
    Snapshot without(Set<Long> sourceIds) {
        if (!sourceIds.isEmpty()) {
            SourceRemoval.find(vault, scratch.staged(rereader.workers()), sourceIds)
                    .apply(scratch);
        }
        return scratch.staged(rereader.workers());
    }

    /** Decodes a file as a new source, and returns how many of its records each stored source holds. */
    Map<Long, Long> knownRecordsOf(Recognised file, IngestOptions options) {
        IngestCommit commit = IngestCommit.within(vault, scratch, options.sensor());
        Source source = new Source(commit.sources().newId(file.startMicros(), 0), 0);
        rereader.read(commit, List.of(new Item(file, source, List.of())), options, options);
        commit.stage(rereader.workers());
        return source.known();
    }

    /** The files of the new rows. */
    List<DataFile> files() {
        return files;
    }

    /** Whether the source gave as many records as before, over the same time. */
    boolean repeats(SourceRow stored) {
        Source again = requireNonNull(readings.get(stored.id()));
        return again.records() == stored.known().records()
                && stored.span().equals(new Bounds(again.firstMicros(), again.lastMicros()));
    }

    @Override
    public void close() {
        scratch.close();
    }

    /** Returns an item for each flow export before these sources whose original is at hand. */
    static List<Item> contextOf(
            List<SourceRow> sources, Originals originals, AdjacentSources neighbours, IngestOptions options) {
        Set<Long> ids = SourceRow.idsOf(sources);
        return sources.stream()
                .flatMap(source -> neighbours.exportsNear(source).stream()
                        .filter(other -> other.span().last() < source.span().last()))
                .filter(other -> !ids.contains(other.id()))
                .distinct()
                .flatMap(other -> originals.of(other).stream()
                        .map(input -> Item.context(
                                recognise(other, input, options.decoding().readingCapturesAsFlows(true)), other)))
                .toList();
    }

    /** Hides the sources' rows, and those of the later sources that relied on them. */
    private void hide(Set<Long> ids) {
        Set<Long> hidden = new HashSet<>(ids);
        Set<Long> needed = new HashSet<>();
        ids.forEach(
                id -> needed.addAll(originals.withId(id).orElseThrow().known().holderIds()));
        originals.all().stream()
                .filter(source -> !needed.contains(source.id()))
                .filter(source -> !Collections.disjoint(source.known().holderIds(), ids))
                .forEach(source -> hidden.add(source.id()));
        without(hidden);
    }

    private void decode(List<SourceRow> batch, IngestOptions options, boolean usesContext) {
        List<Item> items = new ArrayList<>(usesContext ? contextOf(batch, originals, neighbours, options) : List.of());
        for (SourceRow stored : batch) {
            Source source = new Source(stored.id(), stored.known().startOffset());
            readings.put(stored.id(), source);
            items.add(new Item(
                    recognise(stored, originals.of(stored).orElseThrow(), options.decoding()),
                    source,
                    List.of(stored)));
        }
        IngestCommit commit = IngestCommit.within(vault, scratch, options.sensor());
        rereader.read(commit, items, options, options);
        commit.stage(rereader.workers());
    }

    /** A recorded --year is left out, because each source's own times give its year. */
    private static IngestOptions optionsFor(BatchKey key, IngestOptions given, boolean compares) {
        SourceOptions stored = key.options();
        IngestOptions unstated =
                stored.isRecorded() ? given.reset() : given.reset().withDecoding(given.decoding());
        IngestOptions options = stored.under(unstated).withAllowOverlap(stored.allowOverlap() || !compares);
        return options.withDecoding(options.decoding().readingCapturesAsFlows(stored.asFlows()))
                .withTimes(
                        null,
                        key.zone() == null ? options.decoding().localTimes().zoneOrUtc() : key.zone());
    }

    private static Recognised recognise(SourceRow stored, Input input, DecodingOptions options) {
        long bytes = stored.known().isLive() ? Long.MAX_VALUE : stored.known().size();
        try {
            return stored.recognise(stored.dated(input, bytes), options);
        } catch (IOException e) {
            throw Rereader.unreadable(input, e);
        }
    }

    /** Flow exports carry their state from one ingest to the next, so all of them make one stream. */
    private static BatchKey keyOf(SourceRow source) {
        LogZone zone = source.chosenZone();
        return new BatchKey(
                source.family(),
                source.options(),
                zone == null ? null : zone.zone(),
                source.family() == Family.FLOW_EXPORT ? "" : AdjacentSources.streamOf(source));
    }
}
