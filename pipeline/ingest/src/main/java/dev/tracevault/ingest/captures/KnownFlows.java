package dev.tracevault.ingest.captures;

import dev.tracevault.ingest.captures.ConversationGroup.FlowRows;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Flows;
import java.util.ArrayList;
import java.util.List;

/** Takes the packets that stored flows hold out of the new flows. Stored rows stay as they are. */
final class KnownFlows {
    private static final int PACKETS = Flows.COUNTERS.indexOf(Flows.PACKETS);
    private static final int BYTES = Flows.COUNTERS.indexOf(Flows.BYTES);
    private static final int IP_HEADER_BYTES = 20;

    private final Comparison comparison;
    private final SameObservation observation;
    private final TimeSpans running;
    private final RowEdits edits;

    KnownFlows(Comparison comparison, SameObservation observation, RowEdits edits) {
        this.comparison = comparison;
        this.observation = observation;
        this.running = observation.spans();
        this.edits = edits;
    }

    static List<Tally> talliesOf(List<LoadedRow> flows) {
        return flows.stream()
                .flatMap(row -> Tally.of(row, Flows.COUNTERS, Flows.SECONDS).stream())
                .toList();
    }

    void leaveOut(ConversationGroup conversation) {
        for (FlowRows flows : conversation.sharedDirections()) {
            List<LoadedRow> holders = flows.stored().stream()
                    .filter(row -> observation.holdsPackets(row.sourceId()))
                    .toList();
            StoredCounts stored = new StoredCounts(talliesOf(holders), tally -> running.overlaps(tally.time));
            List<Tally> slices = flows.slices().stream()
                    .map(slice -> new Tally(0, slice.time(), new long[] {slice.packets(), slice.bytes()}))
                    .toList();
            flows.fresh().forEach(row -> leaveOut(row, slices, stored));
        }
    }

    /** A stored capture in the middle of a row leaves two rows, so that no row claims a time that it has no packets of. */
    private void leaveOut(LoadedRow row, List<Tally> slices, StoredCounts stored) {
        List<List<Tally>> runs = new ArrayList<>(List.of(new ArrayList<>()));
        long unknownPackets = 0;
        for (Tally tally : StoredCounts.refine(talliesOf(List.of(row)), slices)) {
            Tally unknown = stored.subtractFrom(
                    tally,
                    (holder, packets) -> comparison.countKnown(row.sourceId(), tally.time, holder.sourceId, packets));
            if (unknown.counts[PACKETS] == 0) {
                runs.add(new ArrayList<>());
            } else {
                unknown.counts[BYTES] = Math.max(unknown.counts[BYTES], IP_HEADER_BYTES * unknown.counts[PACKETS]);
                unknownPackets += unknown.counts[PACKETS];
                runs.get(runs.size() - 1).add(unknown);
            }
        }
        if (unknownPackets < row.number(Flows.PACKETS)) {
            edits.delete(row);
            runs.stream().filter(run -> !run.isEmpty()).forEach(run -> edits.add(partOf(row, run)));
        }
    }

    private static LoadedRow partOf(LoadedRow row, List<Tally> tallies) {
        Bounds span = tallies.stream().map(tally -> tally.time).reduce(Bounds.NONE, Bounds::with);
        LoadedRow part = row.copy();
        part.set(Table.TS, span.first());
        part.set(Flows.END_TS, span.last());
        Tally.store(tallies, part, Flows.COUNTERS, Flows.SECONDS);
        return part;
    }
}
