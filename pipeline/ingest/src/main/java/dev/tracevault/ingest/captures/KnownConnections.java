package dev.tracevault.ingest.captures;

import static dev.tracevault.ingest.captures.ConnectionUnion.hasState;

import dev.tracevault.capture.tcp.ConnectionState;
import dev.tracevault.capture.track.IdleLimits;
import dev.tracevault.ingest.captures.ConversationGroup.Slice;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Connections;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the new and the stored rows that describe one connection, and leaves a single row for it. */
final class KnownConnections {
    private final Comparison comparison;
    private final SameObservation observation;
    private final TimeSpans running;
    private final TimeSpans eitherRunning;
    private final RowEdits edits;
    private final ConnectionIds ids;

    KnownConnections(Comparison comparison, SameObservation observation, RowEdits edits, ConnectionIds ids) {
        this.comparison = comparison;
        this.observation = observation;
        this.running = observation.spans();
        this.eitherRunning = running.with(comparison.newSpans);
        this.edits = edits;
        this.ids = ids;
    }

    void join(Collection<ConversationGroup> conversations) {
        List<LoadedRow> unions = new ArrayList<>();
        ConnectionEndings endings = new ConnectionEndings();
        for (ConversationGroup conversation : conversations) {
            Map<Long, List<Slice>> slices =
                    conversation.slices().stream().collect(Collectors.groupingBy(Slice::connectionId));
            for (List<LoadedRow> parts : partsOfConnections(conversation.rows())) {
                List<Slice> own = parts.stream()
                        .flatMap(row -> slices.getOrDefault(row.number(Connections.CONNECTION_ID), List.of()).stream())
                        .toList();
                LoadedRow union = ConnectionUnion.of(parts, own, tally -> wasCapturing(parts, tally));
                if (replace(parts, union)) {
                    unions.add(union);
                    if (mayHideEnding(parts, union)) {
                        endings.add(union);
                    }
                }
            }
        }
        endings.settle(comparison);
        unions.forEach(edits::add);
    }

    /** Deletes the parts, except for one that says all that the union does. Returns whether the union is needed. */
    private boolean replace(List<LoadedRow> parts, LoadedRow union) {
        boolean isNeeded = true;
        for (LoadedRow part : parts) {
            ids.replace(part, union.number(Connections.CONNECTION_ID));
            if (comparison.isFormer(part.file)) {
                continue;
            }
            if (isNeeded
                    && Connections.TABLE.columns().stream()
                            .allMatch(column -> Objects.equals(part.get(column), union.get(column)))) {
                isNeeded = false;
            } else {
                edits.delete(part);
            }
        }
        return isNeeded;
    }

    private static boolean mayHideEnding(List<LoadedRow> parts, LoadedRow union) {
        return ConnectionUnion.isTcp(union)
                && (hasState(union, ConnectionState.ESTABLISHED) || hasState(union, ConnectionState.RESET))
                && parts.stream().allMatch(part -> ConnectionUnion.packetsOf(part) < ConnectionUnion.packetsOf(union));
    }

    /** False only in a gap between the files of a stream, as a joined row goes on beyond its own source. */
    private boolean wasCapturing(List<LoadedRow> parts, Tally tally) {
        return running.overlaps(tally.time)
                || parts.stream()
                        .filter(part -> !part.isNew)
                        .map(part -> comparison.spansOf(comparison.streamOf(part.sourceId())))
                        .noneMatch(spans -> spans.extent().encloses(tally.time) && !spans.overlaps(tally.time));
    }

    /** Returns the rows of each connection that has several, in order of their starts. */
    private List<List<LoadedRow>> partsOfConnections(List<LoadedRow> conversation) {
        // The ICMP conversations of two hosts differ only in their Community IDs.
        Map<String, List<LoadedRow>> byCommunityId = conversation.stream()
                .filter(row -> row.isNew || !observation.isDifferent(row.sourceId()))
                .filter(row -> !comparison.isFormer(row.file)
                        || running.overlaps(row.span())
                        || !comparison.newSpans.encloses(row.span()))
                .sorted(Comparator.comparingLong((LoadedRow row) -> row.number(Table.TS))
                        .thenComparing(row -> row.isNew))
                .collect(Collectors.groupingBy(
                        row -> row.text(Connections.COMMUNITY_ID), LinkedHashMap::new, Collectors.toList()));
        List<List<LoadedRow>> connections = new ArrayList<>();
        for (List<LoadedRow> rows : byCommunityId.values()) {
            chain(withoutTwins(rows, connections), connections);
        }
        return connections.stream().filter(parts -> parts.size() > 1).toList();
    }

    /** Pairs the rows that start and end at the same times, and returns the others. */
    private static List<LoadedRow> withoutTwins(List<LoadedRow> rows, List<List<LoadedRow>> connections) {
        Map<Bounds, List<LoadedRow>> unpaired = new HashMap<>();
        List<List<LoadedRow>> sets = new ArrayList<>();
        for (LoadedRow row : rows) {
            List<LoadedRow> stored = row.isNew ? unpaired.remove(row.span()) : null;
            if (stored != null) {
                stored.add(row);
                connections.add(stored);
            } else {
                sets.add(new ArrayList<>(List.of(row)));
                if (!row.isNew) {
                    unpaired.putIfAbsent(row.span(), sets.get(sets.size() - 1));
                }
            }
        }
        return sets.stream()
                .filter(set -> set.size() == 1)
                .map(set -> set.get(0))
                .toList();
    }

    private void chain(List<LoadedRow> rows, List<List<LoadedRow>> connections) {
        List<LoadedRow> parts = new ArrayList<>();
        LoadedRow latest = null;
        for (LoadedRow row : rows) {
            if (latest != null
                    && latest.isNew == row.isNew
                    && row.span().last() <= latest.span().last()) {
                // One side has it twice, after --allow-overlap or when its clock stepped back.
                continue;
            }
            if (latest == null || !isOneConnection(latest, row)) {
                parts = new ArrayList<>();
                connections.add(parts);
                latest = row;
            }
            parts.add(row);
            latest = row.span().last() > latest.span().last() ? row : latest;
        }
    }

    private boolean isOneConnection(LoadedRow earlier, LoadedRow later) {
        Bounds first = earlier.span();
        Bounds second = later.span();
        boolean isSame = Stream.of(earlier, later)
                .allMatch(row -> row.isNew || comparison.isFormer(row.file) || observation.isSame(row.sourceId()));
        if (first.overlaps(second)) {
            // A collector stores a connection only when it has ended, long after the flows that would be the evidence.
            return earlier.isNew != later.isNew
                    && (isSame
                            || comparison.isLive
                            || first.first() == second.first()
                            || first.last() == second.last());
        }
        // A side that saw the whole silence has judged it already.
        Bounds silence = new Bounds(first.last(), second.first());
        return isSame
                && eitherRunning.encloses(silence)
                && !running.encloses(silence)
                && !comparison.newSpans.encloses(silence)
                && !(earlier.isNew && later.isNew)
                && (!ConnectionUnion.sawHandshake(later) || hasState(earlier, ConnectionState.UNANSWERED))
                && second.first() - first.last() <= idleLimitOf(earlier);
    }

    private static long idleLimitOf(LoadedRow connection) {
        return IdleLimits.micros(
                ConnectionUnion.isTcp(connection),
                hasState(connection, ConnectionState.CLOSED)
                        || hasState(connection, ConnectionState.RESET)
                        || hasState(connection, ConnectionState.REFUSED));
    }
}
