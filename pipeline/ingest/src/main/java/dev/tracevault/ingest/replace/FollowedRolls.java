package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The sources in which {@code collect --follow} has stored a file's lines. They have no fingerprint, and may hold lines
 * of another file of the same name, so a trial reading shows which of them the file can replace.
 */
record FollowedRolls(Vault vault, Originals originals, Supplier<Replay> replays) {
    /** Returns the followed sources whose rows all come from this file. Fails if only some of one's rows do. */
    List<SourceRow> within(Match match, IngestOptions given) {
        Input file = match.input().input();
        Map<ZoneId, List<SourceRow>> byZone = new LinkedHashMap<>();
        for (SourceRow source : originals.all()) {
            LogZone zone = source.chosenZone();
            if (source.isFollowed() && source.known().name().equals(file.fullName())) {
                byZone.computeIfAbsent(zone == null ? ZoneOffset.UTC : zone.zone(), unused -> new ArrayList<>())
                        .add(source);
            }
        }
        List<SourceRow> contained = new ArrayList<>();
        byZone.forEach((zone, followed) -> contained.addAll(within(
                match, followed, followed.get(0).options().under(given.reset()).withTimes(null, zone))));
        return contained;
    }

    private List<SourceRow> within(Match match, List<SourceRow> followed, IngestOptions options) {
        SourceRow newest = followed.get(followed.size() - 1);
        Input file = newest.dated(match.input().input(), Long.MAX_VALUE);
        try (Replay trial = replays.get()) {
            Snapshot others = trial.without(SourceRow.idsOf(match.parts()));
            Map<Long, Long> known = trial.knownRecordsOf(newest.recognise(file, options.decoding()), options);
            List<SourceRow> holders = followed.stream()
                    .filter(source -> known.containsKey(source.id()))
                    .toList();
            Map<Long, Long> rows = countRows(others, holders);
            List<SourceRow> mixed = holders.stream()
                    .filter(source -> !Objects.equals(rows.get(source.id()), known.get(source.id())))
                    .toList();
            if (!mixed.isEmpty()) {
                throw new TracevaultException("collect --follow has stored lines of " + file.name()
                        + " together with lines that the file does not have, so they cannot be replaced. Nothing was changed. Remove them with 'tracevault forget --source ID', and ingest their files: "
                        + SourceRow.describe(mixed));
            }
            return holders;
        } catch (IOException e) {
            throw Rereader.unreadable(file, e);
        }
    }

    private Map<Long, Long> countRows(Snapshot snapshot, List<SourceRow> sources) {
        Set<Long> ids = SourceRow.idsOf(sources);
        Bounds span = sources.stream().map(SourceRow::span).reduce(Bounds.NONE, Bounds::with);
        Map<Long, Long> rows = new HashMap<>();
        vault.forEachRow(
                snapshot.tables().stream()
                        .filter(table -> table.kind() == TableKind.EVENTS)
                        .flatMap(table -> snapshot.files(table).stream())
                        .filter(file -> file.span().overlaps(span))
                        .toList(),
                List.of(Table.SOURCE_ID),
                row -> {
                    if (ids.contains(row.getLong(Table.SOURCE_ID))) {
                        rows.merge(row.getLong(Table.SOURCE_ID), 1L, Long::sum);
                    }
                });
        return rows;
    }
}
