package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Source;
import dev.tracevault.model.scope.Bounds;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts a firewall connection's traffic once. Each update reports the traffic since the update before. The teardown
 * then reports it again, either as the last update's counters or as the connection's total.
 */
final class FirewallConnections {
    private static final int MAX_OPEN = 250_000;
    private static final int MAX_CLOSED = 50_000;
    private static final int ENTRY_BYTES = 220;

    /** A connection that is over this soon has had no update, so its teardown need not be remembered. */
    private static final long SHORT_CONNECTION_MICROS = 10_000_000;

    /** Events that happened together may have times this far apart. */
    private static final long JITTER_MICROS = 1_000_000;

    /**
     * What has been counted of a connection, between two times.
     *
     * @param sum the sum of its updates; once it is closed, what the teardown added, from which updates in older files
     *     are subtracted
     * @param isRestored whether it is unchanged since it was saved, and so includes every event that the vault holds
     */
    private record CountedConnection(
            long startMicros,
            long endMicros,
            boolean isClosed,
            FlowCounters last,
            FlowCounters sum,
            boolean isRestored) {}

    // Both maps have the least recently updated first. They are separate so that closed connections never evict open
    // ones.
    private final Map<Long, CountedConnection> openById = new LinkedHashMap<>();
    private final Map<Long, CountedConnection> closedById = new LinkedHashMap<>();

    /** A firewall that sends octetDeltaCount never repeats itself, so its events are simply added up. */
    static boolean appliesTo(Template template) {
        return (template.has(Element.FIREWALL_EVENT) || template.has(Element.ASA_FIREWALL_EVENT))
                && !template.has(Element.OCTET_DELTA);
    }

    /**
     * Subtracts from an event's counters what the connection's other events have already counted.
     *
     * @param isAlreadyStored whether the vault holds the event already
     */
    void countOnce(long flowId, Flow flow, boolean isAlreadyStored, Source source) {
        long id = Hashes.mix(Hashes.mix(flow.exporter.hash() + flowId) + flow.fiveTupleHash());
        CountedConnection known = find(id);
        if (flow.event == null
                || flow.event == FirewallEvent.ALERT
                || (isAlreadyStored && known != null && known.isRestored())) {
            return;
        }
        boolean isLate = known != null && flow.endMicros < known.endMicros() - JITTER_MICROS;
        if (known != null && isLate) {
            // Any other late event is of an earlier connection with the same id, or is this one's creation.
            if (flow.event == FirewallEvent.UPDATED && (!known.isClosed() || flow.endMicros >= known.startMicros())) {
                put(id, afterLateUpdate(known, flow));
            }
            return;
        }
        remove(id);
        CountedConnection open = known == null || known.isClosed() ? null : known;
        if (flow.event == FirewallEvent.UPDATED) {
            put(id, afterUpdate(open, flow));
        } else if (flow.event == FirewallEvent.DELETED
                && (open != null || flow.endMicros - flow.startMicros >= SHORT_CONNECTION_MICROS)) {
            put(id, afterTeardown(open, flow));
        }
        if (openById.size() > MAX_OPEN) {
            remove(openById.keySet().iterator().next());
            source.note("firewall connections forgotten to save memory, whose teardown may count again");
        }
        if (closedById.size() > MAX_CLOSED) {
            remove(closedById.keySet().iterator().next());
        }
    }

    void save(StateCodec out) {
        Stream.of(openById, closedById)
                .forEach(byId -> byId.forEach((id, connection) -> {
                    ByteBuffer entry = out.entry(StateCodec.CONNECTION)
                            .putLong(id)
                            .putLong(connection.startMicros())
                            .putLong(connection.endMicros())
                            .put((byte) (connection.isClosed() ? 1 : 0));
                    connection.last().write(entry);
                    connection.sum().write(entry);
                }));
    }

    void restore(ByteBuffer in) {
        long id = in.getLong();
        CountedConnection saved = new CountedConnection(
                in.getLong(), in.getLong(), in.get() != 0, FlowCounters.read(in), FlowCounters.read(in), true);
        CountedConnection other = find(id);
        if (other == null
                || saved.endMicros() > other.endMicros()
                || (saved.endMicros() == other.endMicros() && saved.isClosed())) {
            remove(id);
            put(id, saved);
        }
    }

    /** Forgets the connections whose latest event is within these times, and returns whether there were any. */
    boolean forget(Bounds reported) {
        boolean wasOpen = openById.values().removeIf(connection -> reported.contains(connection.endMicros()));
        return closedById.values().removeIf(connection -> reported.contains(connection.endMicros())) || wasOpen;
    }

    long memoryBytes() {
        return (long) ENTRY_BYTES * (openById.size() + closedById.size());
    }

    private @Nullable CountedConnection find(long id) {
        CountedConnection open = openById.get(id);
        return open == null ? closedById.get(id) : open;
    }

    private void put(long id, CountedConnection connection) {
        (connection.isClosed() ? closedById : openById).put(id, connection);
    }

    private void remove(long id) {
        openById.remove(id);
        closedById.remove(id);
    }

    private static CountedConnection afterUpdate(@Nullable CountedConnection open, Flow flow) {
        FlowCounters reported = FlowCounters.of(flow);
        if (open == null) {
            return new CountedConnection(flow.startMicros, flow.endMicros, false, reported, reported, false);
        }
        flow.startNoEarlierThan(open.endMicros());
        return new CountedConnection(
                open.startMicros(), flow.endMicros, false, reported, open.sum().plus(reported), false);
    }

    private static CountedConnection afterTeardown(@Nullable CountedConnection open, Flow flow) {
        long startMicros = open == null ? flow.startMicros : open.startMicros();
        FlowCounters reported = FlowCounters.of(flow);
        if (open != null) {
            if (reported.equals(open.last())) {
                reported.subtractFrom(flow);
            } else if (reported.bytes() >= open.sum().bytes()
                    && reported.reverseBytes() >= open.sum().reverseBytes()) {
                open.sum().subtractFrom(flow);
            }
            flow.startNoEarlierThan(open.endMicros());
        }
        return new CountedConnection(startMicros, flow.endMicros, true, reported, FlowCounters.of(flow), false);
    }

    private static CountedConnection afterLateUpdate(CountedConnection known, Flow flow) {
        FlowCounters reported = FlowCounters.of(flow);
        if (known.isClosed()) {
            known.sum().subtractFrom(flow);
        }
        FlowCounters sum =
                known.isClosed() ? known.sum().minus(reported) : known.sum().plus(reported);
        return new CountedConnection(
                known.startMicros(), known.endMicros(), known.isClosed(), known.last(), sum, false);
    }
}
