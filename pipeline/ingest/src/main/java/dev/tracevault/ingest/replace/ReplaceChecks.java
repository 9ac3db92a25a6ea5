package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.commit.ExporterCounts;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.commit.KnownSource;
import dev.tracevault.ingest.commit.SourceOptions;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Refuses a replacement that would lose records, count them twice, or change them in a way that nobody asked for. */
final class ReplaceChecks {
    private static final String UNCHANGED = ". Nothing was changed";

    /** Zones differ by at least this much. A newer decoder may move a source's ends by less. */
    private static final long ZONE_STEP_MICROS = TimeUnit.MINUTES.toMicros(14);

    private final Vault vault;
    private final Snapshot before;
    private final IngestOptions given;

    ReplaceChecks(Vault vault, Snapshot before, IngestOptions given) {
        this.vault = vault;
        this.before = before;
        this.given = given;
    }

    /**
     * A connection, a login or a running total may span several sources, and its row then counts records of them all.
     * Whether one does is found by reading the sources without their neighbours, and with their old options.
     */
    void requireSeparable(
            List<SourceRow> replaced,
            Originals originals,
            AdjacentSources neighbours,
            Supplier<Replay> replays,
            boolean usesContext) {
        Set<Long> ids = SourceRow.idsOf(replaced);
        boolean hasCounts = replaced.stream().anyMatch(source -> source.family() == Family.FLOW_EXPORT)
                && ExporterCounts.anySaved(vault, before);
        Set<SourceRow> others = new LinkedHashSet<>();
        List<SourceRow> suspects = new ArrayList<>();
        for (SourceRow source : replaced) {
            List<SourceRow> near = new ArrayList<>(neighbours.runOf(source));
            if (hasCounts || source.known().isLive()) {
                near.addAll(neighbours.exportsNear(source));
            }
            near.removeIf(other -> ids.contains(other.id()));
            if (!near.isEmpty()) {
                suspects.add(source);
                others.addAll(near);
            }
        }
        if (suspects.isEmpty()) {
            return;
        }
        if (suspects.stream().allMatch(source -> originals.of(source).isPresent())) {
            try (Replay alone = replays.get()) {
                alone.run(suspects, given.reset(), false, usesContext);
                if (RowTotals.of(vault, alone.files(), ids)
                        .countsTheSameAs(RowTotals.stored(vault, before, suspects))) {
                    return;
                }
            }
        }
        throw new TracevaultException("without the sources next to it, " + SourceRow.describe(suspects)
                + " does not give the rows that are stored: a connection, a login or a flow that spans them would be lost or counted twice"
                + UNCHANGED + ".\nReplace them in the same command, as files or each with --source:\n"
                + others.stream()
                        .map(other ->
                                "--source " + other.id() + "  " + other.known().name())
                        .collect(Collectors.joining("\n")));
    }

    /** The new reading must reach as far, and decode as much, as the old one. */
    void requireNoLoss(Match match, InputOutcome outcome) {
        Source source = outcome.source();
        KnownSource old = match.last().known();
        long oldSkipped = match.chain().stream().mapToLong(SourceRow::skipped).sum();
        long oldDecoded =
                match.chain().stream().mapToLong(part -> part.known().records()).sum() - oldSkipped;
        long decoded = source.records() - source.skipped();
        boolean isSameKind = old.kind().equals(outcome.identity().kind());
        boolean mustNotShrink = isSameKind && (match.isEdited() || old.isLive() || source.skipped() > oldSkipped);
        if (source.damage() != null
                && (match.isEdited() ? old.damage() == null : source.endOffset() < old.endOffset())) {
            throw new TracevaultException(
                    outcome.name() + ": " + source.damage() + ". The stored rows came from more than that" + UNCHANGED);
        }
        if (decoded < oldDecoded && (decoded == 0 || mustNotShrink)) {
            throw new TracevaultException(String.format(
                    Locale.ROOT,
                    "%s now gives %,d records, but %,d are stored%s. To drop those, use 'tracevault forget --source %d'",
                    outcome.name(),
                    decoded,
                    oldDecoded,
                    UNCHANGED,
                    match.first().id()));
        }
    }

    /** A source may have been stored with options that were not recorded, or with times that a collector corrected. */
    void requireNoSilentChange(Match match, InputOutcome outcome, List<DataFile> newFiles) {
        SourceRow old = match.first();
        if (old.options().isRecorded() && !old.known().isLive()) {
            return;
        }
        LocalTimes stated = given.decoding().localTimes();
        boolean setsTimes = old.family() != Family.TRAFFIC
                && !old.options().asFlows()
                && (stated.zone() != null || stated.year() != null);
        RowTotals stored = RowTotals.stored(vault, before, match.parts());
        if (stored.correctedTimes() > 0 && !setsTimes) {
            throw new TracevaultException(outcome.name()
                    + ": the collector corrected its times for a sender's wrong clock, which the evidence cannot repeat"
                    + UNCHANGED + ". To store the times that the sender claimed, add " + SourceOptions.RESET);
        }
        if (!old.known().kind().equals(outcome.identity().kind()) && old.family() != Family.LOG) {
            return;
        }
        long shiftMicros = Math.min(
                Math.abs(outcome.source().firstMicros() - old.span().first()),
                Math.abs(outcome.source().lastMicros() - match.last().span().last()));
        if (!setsTimes && old.known().startOffset() == 0 && shiftMicros >= ZONE_STEP_MICROS) {
            throw unrecorded(
                    outcome,
                    "its times would move by " + TimeUnit.MICROSECONDS.toMinutes(shiftMicros) + " minutes",
                    "--zone");
        }
        if (old.family() == Family.FLOW_EXPORT
                && given.decoding().flows().samplingRates().isEmpty()) {
            RowTotals now = RowTotals.of(vault, newFiles, Set.of(old.id()));
            if (now.observed() >= stored.observed() && now.scaledBytes() < stored.scaledBytes()) {
                throw unrecorded(outcome, "its flows would be scaled less than they are now", "--sampling-rate");
            }
        }
    }

    /** Followed lines that are found neither at their old times nor at their new ones may still be this file's. */
    void requireNotFollowed(InputOutcome outcome, List<SourceRow> all) {
        LocalTimes stated = given.decoding().localTimes();
        Source source = outcome.source();
        Bounds inAnyZone = new Bounds(source.firstMicros(), source.lastMicros()).widened(TimeUnit.HOURS.toMicros(26));
        List<SourceRow> followed = all.stream()
                .filter(other -> other.isFollowed()
                        && other.known().name().equals(outcome.identity().name()))
                .filter(other -> stated.year() != null
                        || (stated.zone() != null && other.span().overlaps(inAnyZone)))
                .toList();
        if (Collections.disjoint(source.known().keySet(), SourceRow.idsOf(followed))
                && RowTotals.stored(vault, before, followed).rows() > 0) {
            throw new TracevaultException(outcome.name()
                    + " may have been stored by collect --follow with other times, and its lines would then count twice"
                    + UNCHANGED
                    + ". If so, remove them with 'tracevault forget --source ID'. Then ingest the file without --replace. See "
                    + SourceRow.describe(followed));
        }
    }

    private static TracevaultException unrecorded(InputOutcome outcome, String change, String option) {
        return new TracevaultException(
                outcome.name() + " was stored without its options, and " + change + UNCHANGED + ". Give the " + option
                        + " that is right for it, or " + SourceOptions.RESET + " to accept the change");
    }
}
