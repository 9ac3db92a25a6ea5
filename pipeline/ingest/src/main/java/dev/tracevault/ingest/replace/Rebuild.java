package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.commit.ExporterCounts;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.replace.LostRows.Extent;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Brings back the rows of files that are set aside, by decoding their sources again.
 *
 * <p>The log knows how many rows a file had and their times, but not their sources. So every source of those times is
 * replayed if its original is at hand, and the rows that the vault lacks are taken for the file's. They are stored only
 * if they agree with the log.
 */
public final class Rebuild {
    /** The marker that holds the latest version to forget a value. Reading a source again would bring that value back. */
    private static final String FORGOTTEN = "forgotten";

    /**
     * What to tell the user.
     *
     * @param restored describes the rows that came back in the place of each file
     * @param failures why other rows did not
     */
    public record Result(List<String> restored, List<String> failures) {
        public static final Result NONE = new Result(List.of(), List.of());
    }

    private record Failure(Table table, String reason) {}

    private final Vault vault;
    private final Transaction transaction;
    private final Originals originals;
    private final AdjacentSources neighbours;
    private final IngestOptions given;
    private final Rereader rereader;
    private final Snapshot snapshot;
    private final List<String> restored = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private final Map<Failure, List<SetAsideGroup>> failed = new LinkedHashMap<>();

    /** The sources whose rows are about to be replaced. Whatever comes back of them is deleted again. */
    private Set<Long> beingReplaced = Set.of();

    Rebuild(Vault vault, Transaction transaction, Originals originals, IngestOptions given, Rereader rereader) {
        this.vault = vault;
        this.transaction = transaction;
        this.originals = originals;
        this.neighbours = new AdjacentSources(originals.all());
        this.given = given;
        this.rereader = rereader;
        this.snapshot = transaction.staged(rereader.workers());
    }

    /** Rebuilds from evidence what the transaction would leave set aside. */
    public static Result fromEvidence(Vault vault, Transaction transaction, IngestOptions options, Rereader rereader) {
        Snapshot staged = transaction.staged(rereader.workers());
        if (!hasWork(staged) || transaction.base().logDamage().hasGap()) {
            return Result.NONE;
        }
        Originals originals = new Originals(vault, staged, rereader);
        return new Rebuild(vault, transaction, originals, options, rereader)
                .run(source -> originals.of(source).isPresent());
    }

    /** Rebuilds the set-aside rows that came from these files, which must be repeatable. */
    public static Result fromFiles(
            Vault vault, Transaction transaction, List<Recognised> files, IngestOptions options, Rereader rereader) {
        Originals originals = new Originals(vault, transaction.base(), rereader);
        for (Recognised file : files) {
            try {
                originals.offer(file.input());
            } catch (IOException unreadable) {
                // The ingest meets the same failure, and reports it.
            }
        }
        return new Rebuild(vault, transaction, originals, options, rereader).run(originals::isGiven);
    }

    /** Records that a commit forgets a value, so that no rebuild quietly brings it back. */
    public static void noteForgottenValue(Transaction transaction) {
        transaction.mark(FORGOTTEN, transaction.base().version() + 1);
    }

    static boolean hasForgotten(Snapshot snapshot) {
        return snapshot.mark(FORGOTTEN).orElse(0) > 0;
    }

    /** Whether any events are set aside. Nothing is rebuilt while the log lacks an entry, which may have removed them. */
    public static boolean hasWork(Snapshot snapshot) {
        return !SetAsideGroup.allIn(snapshot).isEmpty() && !snapshot.logDamage().hasGap();
    }

    /** Accounts for the set-aside rows of sources that are about to be replaced, so that they are no longer missed. */
    Result runBeforeReplacing(List<SourceRow> sources) {
        beingReplaced = SourceRow.idsOf(sources);
        return hasWork(snapshot) ? run(source -> beingReplaced.contains(source.id())) : Result.NONE;
    }

    private Result run(Predicate<SourceRow> isWanted) {
        Map<List<SourceRow>, List<SetAsideGroup>> groupsBySources = new LinkedHashMap<>();
        for (SetAsideGroup group : SetAsideGroup.allIn(snapshot)) {
            List<SourceRow> candidates = candidatesFor(group);
            if (candidates.stream().noneMatch(isWanted)) {
                continue;
            }
            if (beingReplaced.containsAll(SourceRow.idsOf(candidates))) {
                group.files().forEach(transaction.correction()::endSetAside);
                continue;
            }
            List<SourceRow> readable = candidates.stream()
                    .filter(source -> beingReplaced.isEmpty() || isWanted.test(source))
                    .filter(source -> lackingFor(source).isEmpty())
                    .flatMap(source -> neighbours.sharingRowsWith(source).stream())
                    .distinct()
                    .toList();
            if (readable.isEmpty()) {
                fail(group, needs(group));
            } else {
                groupsBySources
                        .computeIfAbsent(readable, key -> new ArrayList<>())
                        .add(group);
            }
        }
        groupsBySources.forEach((sources, groups) -> {
            boolean hasPackets = groups.stream().anyMatch(group -> group.table().equals(Packets.TABLE));
            IngestOptions options =
                    hasPackets ? given.withDecoding(given.decoding().withPackets()) : given;
            try (Replay replay = newReplay()) {
                replay.run(sources, options, false, true);
                groups.forEach(group -> rebuild(group, sources, replay, options));
            }
        });
        failed.forEach((failure, groups) ->
                failures.add("Could not rebuild " + SetAsideGroup.describe(groups) + ": " + failure.reason() + "."));
        return new Result(List.copyOf(restored), List.copyOf(failures));
    }

    private void rebuild(SetAsideGroup group, List<SourceRow> sources, Replay replay, IngestOptions options) {
        long missing = group.missingRows();
        long expiredUntil = Long.MIN_VALUE;
        LostRows lost = lostRows(group, sources, replay, expiredUntil);
        if (lost.of(SourceRow.idsOf(sources)).rows() > missing) {
            expiredUntil = expiredUntil(
                    snapshot.changesSince(0),
                    range -> range.table().equals(group.table().name())
                            && range.day().equals(group.files().get(0).day()));
            lost = lostRows(group, sources, replay, expiredUntil);
        }
        List<SourceRow> trusted =
                sources.stream().filter(trustedIn(lost, replay)).toList();
        Set<Long> ids = SourceRow.idsOf(trusted);
        Extent found = lost.of(ids);
        List<DataFile> whole = group.filesWith(found);
        boolean wasForgottenSince = snapshot.mark(FORGOTTEN).orElse(0) > group.setAsideVersion();

        if (found.rows() == 0 && trusted.size() == sources.size()) {
            // The files hold other sources' rows.
            return;
        }
        if (wasForgottenSince && !beingReplaced.containsAll(ids)) {
            fail(
                    group,
                    "'forget' has run since they were set aside, and they may hold what it removed. 'ingest --replace' reads their sources whole; run 'forget' again after it");
        } else if (whole.isEmpty() && !isVerifiablePart(group, found, trusted, sources)) {
            fail(group, mismatch(group, found, trusted, sources));
        } else {
            write(group, trusted, lost, options, expiredUntil);
            whole.forEach(transaction.correction()::endSetAside);
            if (whole.isEmpty()) {
                transaction.correction().restorePart(group.files().get(0), found.rows());
            }
            report(group, found, trusted, missing - found.rows());
        }
    }

    private static Predicate<SourceRow> trustedIn(LostRows lost, Replay replay) {
        return source -> lost.agreesOn(source.id()) && replay.repeats(source);
    }

    /**
     * The log cannot vouch for only some of a file's rows. They are taken if nothing else can explain their absence, and
     * other sources can explain the rest.
     */
    private boolean isVerifiablePart(
            SetAsideGroup group, Extent found, List<SourceRow> trusted, List<SourceRow> sources) {
        DataFile file = group.files().get(0);
        return group.files().size() == 1
                && found.rows() > 0
                && found.rows() < group.missingRows()
                && found.maxEndMicros() <= file.maxEndMicros()
                && trusted.stream().allMatch(source -> source.options().isRecorded())
                && !sources.containsAll(candidatesFor(group))
                && !hasForgotten(snapshot)
                && expiredUntil(snapshot.changesSince(0), range -> range.table().equals(file.table()))
                        < found.starts().first();
    }

    /** An ingest cannot know the rows that are set aside, so one that came meanwhile may have stored some of them again. */
    private void write(
            SetAsideGroup group, List<SourceRow> trusted, LostRows lost, IngestOptions options, long expiredUntil) {
        Set<Long> ids = SourceRow.idsOf(trusted);
        transaction.relyOnUncorrectedRows();
        // Setting the marker, even to its old value, makes the commit conflict with a forget that comes first.
        transaction.mark(FORGOTTEN, snapshot.mark(FORGOTTEN).orElse(0));
        boolean mayBeStoredAgain = snapshot
                .keeping(one -> !transaction.base().hasRemoved(one.file().path()))
                .changesSince(group.setAsideVersion())
                .stream()
                .anyMatch(range -> range.cause() == ChangedRange.Cause.ADDED
                        && range.table().equals(group.table().name())
                        && group.files().stream().anyMatch(file -> file.span().overlaps(range.span())));
        if (!mayBeStoredAgain) {
            lost.write(ids, transaction);
            return;
        }
        try (Replay withoutKnown = newReplay()) {
            withoutKnown.run(
                    trusted.stream()
                            .flatMap(source -> neighbours.sharingRowsWith(source).stream())
                            .distinct()
                            .toList(),
                    options,
                    true,
                    true);
            lostRows(group, trusted, withoutKnown, expiredUntil).write(ids, transaction);
        }
    }

    private void report(SetAsideGroup group, Extent found, List<SourceRow> sources, long stillMissing) {
        String rows = DataFile.describe(
                group.table().name(), found.rows(), new Bounds(found.starts().first(), found.maxEndMicros()));
        StringBuilder line = new StringBuilder(rows + ".");
        if (sources.stream().anyMatch(source -> !source.options().isRecorded())) {
            line.append(" Their options were not recorded, so only their number and times could be checked.");
        }
        if (expiredUntil(snapshot.changesSince(group.setAsideVersion()), range -> true)
                >= found.starts().first()) {
            line.append(" Some are older than what 'expire' has removed meanwhile; the next 'expire' removes them.");
        }
        restored.add(line.toString());
        if (stillMissing > 0) {
            failures.add(String.format(
                    Locale.ROOT,
                    "Rows of %s that are still set aside: %,d; %s.",
                    group.table().name(),
                    stillMissing,
                    needs(group)));
        }
    }

    private String mismatch(SetAsideGroup group, Extent found, List<SourceRow> trusted, List<SourceRow> sources) {
        if (trusted.size() == sources.size()
                && found.rows() < group.missingRows()
                && !sources.containsAll(candidatesFor(group))) {
            return "only all of them together can be checked, and " + needs(group);
        }
        boolean isUnrecorded =
                sources.stream().anyMatch(source -> !source.options().isRecorded());
        return "their sources do not give the same rows again"
                + (isUnrecorded
                        ? ". Their options were not recorded: ingest the files with the options that they had, such as --zone"
                        : "")
                + (hasForgotten(snapshot) ? ". 'forget' may have removed some, which must not come back" : "")
                + ". 'ingest --replace' stores a source whole, as it reads now: " + SourceRow.describe(sources);
    }

    private String needs(SetAsideGroup group) {
        List<SourceRow> lacking = candidatesFor(group).stream()
                .flatMap(source -> lackingFor(source).stream())
                .distinct()
                .toList();
        return lacking.isEmpty()
                ? "'tracevault repair' may rebuild them from evidence"
                : "they need other originals, in the same ingest if they were read together, such as "
                        + SourceRow.describe(lacking);
    }

    private void fail(SetAsideGroup group, String reason) {
        failed.computeIfAbsent(new Failure(group.table(), reason), unused -> new ArrayList<>())
                .add(group);
    }

    /** The sources without whose originals this source's rows cannot be made again, itself included. */
    private List<SourceRow> lackingFor(SourceRow source) {
        List<SourceRow> needed = new ArrayList<>(neighbours.sharingRowsWith(source));
        List<SourceRow> exports = neighbours.exportsNear(source);
        if (!exports.isEmpty() && (source.known().isLive() || ExporterCounts.anySaved(vault, snapshot))) {
            exports.stream()
                    .filter(other -> other.ingestedAt() <= source.ingestedAt())
                    .forEach(needed::add);
        }
        return needed.stream().filter(other -> originals.of(other).isEmpty()).toList();
    }

    private List<SourceRow> candidatesFor(SetAsideGroup group) {
        Table table = group.table();
        return originals.all().stream()
                .filter(source -> source.known().hasRecords() || source.known().isLive())
                .filter(source ->
                        source.family() != Family.OTHER && source.span().overlaps(group.starts()))
                .filter(source -> source.family() != Family.FLOW_EXPORT || table.equals(Flows.TABLE))
                .toList();
    }

    private LostRows lostRows(SetAsideGroup group, List<SourceRow> sources, Replay replay, long expiredUntil) {
        return new LostRows(
                vault, snapshot, group.table(), group.starts(), expiredUntil, replay, SourceRow.idsOf(sources));
    }

    private Replay newReplay() {
        return new Replay(vault, snapshot.setAside(), originals, neighbours, rereader);
    }

    /** The latest end of the expired rows in some ranges. */
    private static long expiredUntil(List<ChangedRange> changes, Predicate<ChangedRange> isWanted) {
        return changes.stream()
                .filter(range -> range.cause() == ChangedRange.Cause.EXPIRED && isWanted.test(range))
                .mapToLong(range -> range.span().last())
                .max()
                .orElse(Long.MIN_VALUE);
    }
}
