package dev.tracevault.ingest.captures;

import dev.tracevault.capture.track.IdleLimits;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.EdgePackets;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.scan.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What both sides have of one conversation: its flows or its connections, and the new packets of edge seconds. */
final class ConversationGroup implements RowJoin.Group {
    /**
     * New packets of one direction and connection, in one second, between which no stored capture starts or ends.
     *
     * @param hasTies whether two of them have the same time
     */
    record Slice(
            FiveTuple direction,
            long connectionId,
            Bounds time,
            long packets,
            long bytes,
            long segments,
            boolean hasTies) {
        private Slice plus(Slice next) {
            return new Slice(
                    direction,
                    connectionId,
                    time.with(next.time),
                    packets + next.packets,
                    bytes + next.bytes,
                    segments + next.segments,
                    hasTies || next.time.first() == time.last());
        }
    }

    /** The flows of one direction. */
    record FlowRows(List<LoadedRow> fresh, List<LoadedRow> stored, List<Slice> slices) {}

    private record SliceKey(FiveTuple direction, long connectionId, long startMicros) {}

    private final NavigableSet<Long> cuts;
    private final List<LoadedRow> rows = new ArrayList<>(2);
    private final Map<SliceKey, Slice> slices = new HashMap<>();

    /** {@code cuts} has the first microsecond of each stored capture, and the one after its last. */
    private ConversationGroup(NavigableSet<Long> cuts) {
        this.cuts = cuts;
    }

    static Supplier<ConversationGroup> factory(Comparison comparison) {
        NavigableSet<Long> cuts = comparison
                .storedSources()
                .flatMap(
                        source -> Stream.of(source.span().first(), source.span().last() + 1))
                .collect(Collectors.toCollection(TreeSet::new));
        return () -> new ConversationGroup(cuts);
    }

    static List<RowJoin.Part> flowsIn(Comparison comparison) {
        TimeSpans times = comparison.window;
        return List.of(
                new RowJoin.Part(
                        Flows.TABLE,
                        times,
                        row -> overlaps(row, Flows.END_TS, times)
                                ? directionOfFlow(row).unordered()
                                : null),
                edgePacketsIn(times.widened(Tally.SECOND_MICROS)));
    }

    /** Includes the connections that may have been silent during the overlap. */
    static List<RowJoin.Part> connectionsIn(Comparison comparison) {
        TimeSpans times = comparison.window.widened(IdleLimits.OPEN_TCP_MICROS);
        return List.of(
                new RowJoin.Part(Connections.TABLE, times, row -> keyOfConnection(row, times)),
                edgePacketsIn(comparison.window.widened(Tally.SECOND_MICROS)));
    }

    private static RowJoin.Part edgePacketsIn(TimeSpans times) {
        return new RowJoin.Part(EdgePackets.TABLE, times, row -> FiveTuple.read(
                        row,
                        EdgePackets.PROTOCOL,
                        EdgePackets.SRC_IP,
                        EdgePackets.SRC_PORT,
                        EdgePackets.DST_IP,
                        EdgePackets.DST_PORT)
                .unordered());
    }

    static FiveTuple directionOfFlow(Row row) {
        return FiveTuple.read(row, Flows.PROTOCOL, Flows.SRC_IP, Flows.SRC_PORT, Flows.DST_IP, Flows.DST_PORT);
    }

    @Override
    public void add(LoadedRow row) {
        if (!row.table.name().equals(EdgePackets.TABLE.name())) {
            rows.add(row);
            return;
        }
        long micros = row.number(Table.TS);
        long start =
                Math.max(micros - micros % Tally.SECOND_MICROS, Objects.requireNonNullElse(cuts.floor(micros), 0L));
        Slice packet = new Slice(
                FiveTuple.ofPacket(row),
                row.number(EdgePackets.CONNECTION_ID),
                row.span(),
                1,
                row.number(EdgePackets.BYTES),
                row.isTrue(EdgePackets.IS_SEGMENT) ? 1 : 0,
                false);
        slices.merge(new SliceKey(packet.direction(), packet.connectionId(), start), packet, Slice::plus);
    }

    /** In order of their starts. */
    List<LoadedRow> rows() {
        rows.sort(Comparator.comparingLong(row -> row.number(Table.TS)));
        return rows;
    }

    Collection<Slice> slices() {
        return slices.values();
    }

    /** For a group of flows: each direction that both sides have. */
    List<FlowRows> sharedDirections() {
        Map<FiveTuple, List<LoadedRow>> byDirection = rows().stream()
                .collect(Collectors.groupingBy(FiveTuple::ofFlow, LinkedHashMap::new, Collectors.toList()));
        return byDirection.entrySet().stream()
                .map(entry -> new FlowRows(
                        entry.getValue().stream().filter(row -> row.isNew).toList(),
                        entry.getValue().stream().filter(row -> !row.isNew).toList(),
                        slices().stream()
                                .filter(slice -> slice.direction().equals(entry.getKey()))
                                .toList()))
                .filter(flows -> !flows.fresh().isEmpty() && !flows.stored().isEmpty())
                .toList();
    }

    private static @Nullable FiveTuple keyOfConnection(Row row, TimeSpans times) {
        return overlaps(row, Connections.END_TS, times)
                ? FiveTuple.read(
                                row,
                                Connections.PROTOCOL,
                                Connections.CLIENT_IP,
                                Connections.CLIENT_PORT,
                                Connections.SERVER_IP,
                                Connections.SERVER_PORT)
                        .unordered()
                : null;
    }

    private static boolean overlaps(Row row, Column end, TimeSpans times) {
        return times.overlaps(new Bounds(row.getLong(Table.TS), row.getLong(end)));
    }
}
