package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Source;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts a firewall connection's traffic once. Each update tells what passed since the one before; the teardown then
 * tells it again, either as the last update's counters or as the connection's total.
 */
final class FirewallConnections {
    private static final int MAX_OPEN = 250_000;
    private static final int MAX_CLOSED = 50_000;
    private static final int ENTRY_BYTES = 220;

    /** A connection that is over this soon has had no update, so its teardown need not be remembered. */
    private static final long SHORT_CONNECTION_MICROS = 10_000_000;

    /** Events of one moment may be dated this far apart. */
    private static final long JITTER_MICROS = 1_000_000;

    /**
     * What has been counted of a connection, between two times.
     *
     * @param sum of its updates; once it is closed, what the teardown added, which updates from older files then use up
     * @param isRestored whether it is as it was saved, and so includes every event that the vault holds
     */
    private record Connection(
            long startMicros, long endMicros, boolean isClosed, Counts last, Counts sum, boolean isRestored) {}

    // Both quietest first, and apart so that closed connections never crowd out open ones.
    private final Map<Long, Connection> openById = new LinkedHashMap<>();
    private final Map<Long, Connection> closedById = new LinkedHashMap<>();

    /** A firewall that sends octetDeltaCount never repeats itself, so its events are simply added up. */
    static boolean appliesTo(Template template) {
        return (template.has(Element.FIREWALL_EVENT) || template.has(Element.ASA_FIREWALL_EVENT))
                && !template.has(Element.OCTET_DELTA);
    }

    /**
     * Takes from an event's counters what the connection's other events have already counted.
     *
     * @param isRecalled whether the vault holds the event already
     */
    void countOnce(long flowId, Flow flow, boolean isRecalled, Source source) {
        long id = Hashes.mix(Hashes.mix(flow.exporter.hash() + flowId) + flow.fiveTupleHash());
        Connection known = find(id);
        if (flow.event == null
                || flow.event == FirewallEvent.ALERT
                || (isRecalled && known != null && known.isRestored())) {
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
        Connection open = known == null || known.isClosed() ? null : known;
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
        Connection saved =
                new Connection(in.getLong(), in.getLong(), in.get() != 0, Counts.read(in), Counts.read(in), true);
        Connection other = find(id);
        if (other == null
                || saved.endMicros() > other.endMicros()
                || (saved.endMicros() == other.endMicros() && saved.isClosed())) {
            remove(id);
            put(id, saved);
        }
    }

    long memoryBytes() {
        return (long) ENTRY_BYTES * (openById.size() + closedById.size());
    }

    private @Nullable Connection find(long id) {
        Connection open = openById.get(id);
        return open == null ? closedById.get(id) : open;
    }

    private void put(long id, Connection connection) {
        (connection.isClosed() ? closedById : openById).put(id, connection);
    }

    private void remove(long id) {
        openById.remove(id);
        closedById.remove(id);
    }

    private static Connection afterUpdate(@Nullable Connection open, Flow flow) {
        Counts told = Counts.of(flow);
        if (open == null) {
            return new Connection(flow.startMicros, flow.endMicros, false, told, told, false);
        }
        flow.startNoEarlierThan(open.endMicros());
        return new Connection(
                open.startMicros(), flow.endMicros, false, told, open.sum().plus(told), false);
    }

    private static Connection afterTeardown(@Nullable Connection open, Flow flow) {
        long startMicros = open == null ? flow.startMicros : open.startMicros();
        Counts told = Counts.of(flow);
        if (open != null) {
            if (told.equals(open.last())) {
                told.subtractFrom(flow);
            } else if (told.bytes() >= open.sum().bytes()
                    && told.reverseBytes() >= open.sum().reverseBytes()) {
                open.sum().subtractFrom(flow);
            }
            flow.startNoEarlierThan(open.endMicros());
        }
        return new Connection(startMicros, flow.endMicros, true, told, Counts.of(flow), false);
    }

    private static Connection afterLateUpdate(Connection known, Flow flow) {
        Counts told = Counts.of(flow);
        if (known.isClosed()) {
            known.sum().subtractFrom(flow);
        }
        Counts sum = known.isClosed() ? known.sum().minus(told) : known.sum().plus(told);
        return new Connection(known.startMicros(), known.endMicros(), known.isClosed(), known.last(), sum, false);
    }
}
