package dev.tracevault.ingest.replace;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.EvidenceKeeper;
import dev.tracevault.ingest.commit.ExporterCounts;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.commit.SourceOptions;
import dev.tracevault.ingest.commit.SourceRemoval;
import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.replace.Rereader.Item;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One try at replacing sources' rows, on the vault as it is when the try begins. */
public final class Replacement {
    /** Inputs with equal keys are decoded as one stream. */
    private record BatchKey(SourceOptions recorded, @Nullable ZoneId zone) {}

    /** An input, recognised under the options that it is to be read with. */
    private record Planned(Match match, Item item, IngestOptions recorded, IngestOptions effective) {}

    private final Vault vault;
    private final IngestOptions given;
    private final boolean resetsOptions;
    private final Rereader local;
    private final Rereader rereader;
    private final Transaction transaction;
    private final Originals originals;
    private final AdjacentSources neighbours;
    private final List<IngestCommit> batches = new ArrayList<>();
    private final Map<String, Long> newRows = new TreeMap<>();

    /**
     * Works in a new transaction, which the caller closes.
     *
     * @param resetsOptions whether an option that is not given takes its default, and not its stored value
     * @param local reads on this machine, for checks
     * @param rereader reads the rows that are committed
     */
    public Replacement(Vault vault, Transaction transaction, IngestOptions given, boolean resetsOptions, Rereader local, Rereader rereader) {
        this.vault = vault;
        this.given = given;
        this.resetsOptions = resetsOptions;
        this.local = local;
        this.rereader = rereader;
        this.transaction = transaction;
 this.originals = new Originals(vault, transaction.base(), local);
        this.neighbours = new AdjacentSources(originals.all());
    }

    /** Replaces the sources that these files hold. The result is empty if another writer got in the way. */
    public Optional<IngestSummary> ofFiles(List<Recognised> files) {
        return run(files.stream().map(this::match).toList());
    }

    /** Replaces sources from their evidence. The result is empty if another writer got in the way. */
    public Optional<IngestSummary> ofEvidence(Collection<Long> sourceIds) {
        List<Match> matches = new ArrayList<>();
        for (long id : sourceIds) {
            SourceRow source = originals
                    .withId(id)
                    .orElseThrow(() -> new TracevaultException("the vault has no source " + id
                            + "; nothing was changed. List them with: SELECT source_id, name FROM sources"));
            if (matches.stream().noneMatch(match -> match.parts().contains(source))) {
                matches.add(matchEvidence(source));
            }
        }
        return run(matches);
    }

    private Match match(Recognised file) {
        try {
            return Match.of(file, originals, local.workers());
        } catch (IOException e) {
            throw Rereader.unreadable(file.input(), e);
        }
    }

    private Match matchEvidence(SourceRow source) {
        Input evidence = originals
                .evidenceOf(source)
                .orElseThrow(() -> new TracevaultException("source " + source.id()
                        + " has no evidence that can be read; nothing was changed. Give its file to --replace instead: "
                        + source.known().name()));
        try {
            Recognised input = source.recognise(evidence, given.decoding().readingCapturesAsFlows(source.options().asFlows()));
            Match match = source.known().isLive() ? new Match(input, List.of(source), false) : match(input);
            if (!match.parts().contains(source)) {
                throw new IOException("its evidence is not what was ingested");
            }
            return match;
        } catch (IOException e) {
            throw Rereader.unreadable(evidence, e);
        }
    }

    private Optional<IngestSummary> run(List<Match> found) {
        List<Match> matches = withoutRepeats(found);
        List<SourceRow> replaced = matches.stream().flatMap(match -> match.parts().stream()).toList();
        Rebuild.Result restored = Rebuild.Result.NONE;
        if (!replaced.isEmpty()) {
            transaction.beginCorrection();
            restored = new Rebuild(vault, transaction, originals, given, local).runBeforeReplacing(replaced);
        }
        Snapshot before = transaction.staged(local.workers());
        ReplaceChecks checks = new ReplaceChecks(vault, before, given);
        checks.requireSeparable(
                replaced,
                originals,
                neighbours,
                () -> new Replay(vault, List.of(), originals, neighbours, local),
                rereader.isLocal());

        SourceRemoval removal = SourceRemoval.find(vault, before, SourceRow.idsOf(replaced));
        Map<BatchKey, List<Planned>> plans = new LinkedHashMap<>();
        for (Match match : matches) {
            Planned plan = plan(match, before);
            plans.computeIfAbsent(
                            new BatchKey(
                                    SourceOptions.of(plan.recorded(), plan.item().input()),
                                    plan.effective().decoding().localTimes().zone()),
                            key -> new ArrayList<>())
                    .add(plan);
        }
        remove(removal, before, plans.values().stream().flatMap(List::stream).toList());
        plans.values().forEach(batch -> read(batch, checks, before));

        if (!IngestCommit.commitAll(transaction, batches, local.workers())) {
            return Optional.empty();
        }
        Map<String, Long> oldRows = new TreeMap<>();
        removal.deletions().stream()
                .filter(deletion -> !deletion.table().kind().isInternal())
                .forEach(deletion -> oldRows.put(deletion.table().name(), deletion.rows()));
        return Optional.of(new IngestSummary(
                batches.stream().flatMap(batch -> batch.reports().stream()).toList(),
                newRows,
                Stream.concat(batches.stream().flatMap(batch -> batch.warnings().stream()), transaction.warning().stream()).toList(),
                oldRows,
                List.of(),
                restored.failures()));
    }

    /** If several inputs hold the same source, the longest replaces it, and the others are then found to be known. */
    private static List<Match> withoutRepeats(List<Match> matches) {
        Set<Long> taken = new HashSet<>();
        List<Match> distinct = new ArrayList<>();
        matches.stream()
                .sorted(Comparator.<Match>comparingInt(match -> match.parts().size()).reversed())
                .filter(match -> Collections.disjoint(taken, SourceRow.idsOf(match.parts())))
                .forEachOrdered(match -> {
                    taken.addAll(SourceRow.idsOf(match.parts()));
                    distinct.add(match);
                });
        return distinct;
    }

    private Planned plan(Match match, Snapshot before) {
        if (match.parts().isEmpty()) {
            return new Planned(match, new Item(match.input(), null, List.of()), given, given);
        }
        SourceRow first = match.first();
        IngestOptions recorded = resetsOptions ? given : withStoredOptions(match, before);
        if (first.known().isLive()) {
            recorded = recorded.withDecoding(recorded.decoding().readingCapturesAsFlows(first.options().asFlows()));
        }
        // A guess that had a reason is kept, as that reason, such as the machine or a sibling file, may be gone.
        LogZone chosen = first.chosenZone();
        ZoneId zone = recorded.decoding().localTimes().zone();
        boolean keepsZone = zone == null && !resetsOptions && chosen != null && chosen.basis() != LogZone.Basis.DEFAULT;
        // A stored --year was that of the oldest log of its ingest, so the year comes from the source's own times.
        IngestOptions effective = recorded.withTimes(
                given.decoding().localTimes().year(), keepsZone ? requireNonNull(chosen).zone() : zone);
        try {
            Recognised input = first.recognise(match.last().dated(match.input().input(), Long.MAX_VALUE), recorded.decoding());
            List<SourceRow> stored = Stream.concat(Stream.of(first), match.parts().stream()).distinct().toList();
            return new Planned(match, new Item(input, new Source(first.id(), 0), stored), recorded, effective);
        } catch (IOException e) {
            throw Rereader.unreadable(match.input().input(), e);
        }
    }

    private IngestOptions withStoredOptions(Match match, Snapshot before) {
        IngestOptions options = given;
        List<SourceRow> chain = match.chain();
        for (int part = chain.size() - 1; part >= 0; part--) {
            options = chain.get(part).options().under(options);
        }
        boolean hadPackets = chain.stream().anyMatch(part -> !part.options().isRecorded() && part.family() == Family.TRAFFIC)
                && Deletion.ofSources(vault, Packets.TABLE, before.files(Packets.TABLE), SourceRow.idsOf(chain)).rows() > 0;
        return hadPackets ? options.withDecoding(options.decoding().withPackets()) : options;
    }

    private void remove(SourceRemoval removal, Snapshot before, List<Planned> plans) {
        Set<Long> ids = new HashSet<>();
        Set<Long> noLongerCounted = new HashSet<>();
        for (Planned plan : plans) {
            SourceOptions next = SourceOptions.of(plan.recorded(), plan.item().input());
            for (SourceRow part : plan.match().parts()) {
                ids.add(part.id());
                if (part.family() == Family.FLOW_EXPORT
                        && (next.asFlows() != part.options().asFlows() || !Objects.equals(next.sensor(), part.options().sensor()))) {
                    noLongerCounted.add(part.id());
                }
            }
        }
        if (!noLongerCounted.isEmpty()) {
            ExporterCounts.forget(vault, transaction, before, noLongerCounted);
        }
        removal.apply(transaction);
        transaction.delete(Deletion.ofSources(vault, Evidence.TABLE, before.files(Evidence.TABLE), ids));
    }

    private void read(List<Planned> batch, ReplaceChecks checks, Snapshot before) {
        IngestOptions effective = batch.get(0).effective();
        IngestCommit commit = IngestCommit.within(vault, transaction, effective.sensor());
        Snapshot start = commit.stored();
        List<Item> items = new ArrayList<>(batch.stream().map(Planned::item).toList());
        if (rereader.isLocal()) {
            items.addAll(Replay.contextOf(items.stream().flatMap(item -> item.stored().stream()).toList(), originals, neighbours, effective));
        }
        Map<Item, InputOutcome> outcomes = rereader.read(commit, items, batch.get(0).recorded(), effective);
        for (Planned plan : batch) {
            InputOutcome outcome = requireNonNull(outcomes.get(plan.item()));
            if (!plan.match().parts().isEmpty()) {
                checks.requireNoLoss(plan.match(), outcome);
            }
            if (outcome.addsSource()) {
                keepEvidence(plan, outcome);
            }
        }
        commit.stage(local.workers());
        Snapshot end = transaction.staged(local.workers());
        List<DataFile> newFiles = end.filesAddedSince(start);
        for (Planned plan : batch) {
            InputOutcome outcome = requireNonNull(outcomes.get(plan.item()));
            checks.requireNotFollowed(outcome, originals.all());
            if (!plan.match().parts().isEmpty() && !resetsOptions) {
                checks.requireNoSilentChange(plan.match(), outcome, newFiles);
            }
            new ReplaceHints(before, originals).addTo(outcome, plan.match());
        }
        for (Table table : end.tables()) {
            long rows = rowsOf(end, table) - rowsOf(start, table);
            if (rows > 0) {
                newRows.merge(table.name(), rows, Long::sum);
            }
        }
        batches.add(commit);
    }

    /** A sealed file stays as it is, unless the log's times for it are now wrong or the input has grown. */
    private void keepEvidence(Planned plan, InputOutcome outcome) {
        Source source = outcome.source();
        List<SourceRow> withEvidence = plan.match().parts().stream().filter(part -> part.evidence() != null).toList();
        Optional<SourceRow> whole = withEvidence.stream()
                .filter(part -> part.known().isLive() || part.known().totalBytes() == outcome.identity().totalBytes())
                .findFirst();
        Recognised input = plan.item().input();
        for (SourceRow part : withEvidence) {
            StoredEvidence evidence = requireNonNull(part.evidence());
            if (whole.equals(Optional.of(part))
                    && evidence.file().span().equals(new Bounds(source.firstMicros(), source.lastMicros()))
                    && part.known().kind().equals(outcome.identity().kind())) {
                evidence.keepFor(source, transaction);
                withEvidence.stream().filter(other -> !other.equals(part)).forEach(this::dropEvidence);
                return;
            }
        }
        if (given.keepEvidence() || !withEvidence.isEmpty()) {
            Recognised original = whole.flatMap(originals::ownEvidenceOf).map(input::readFrom).orElse(input);
            try {
                EvidenceKeeper.keep(transaction, original, source, given.threads());
            } catch (IOException e) {
                throw Rereader.unreadable(original.input(), e);
            }
            withEvidence.forEach(this::dropEvidence);
        }
    }

    private void dropEvidence(SourceRow source) {
        transaction.remove(List.of(requireNonNull(source.evidence()).file()));
    }

    private static long rowsOf(Snapshot snapshot, Table table) {
        return snapshot.files(table).stream().mapToLong(DataFile::rows).sum();
    }
}
