package dev.tracevault.netflow;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Data sets that wait for their template, or for their session's first sampling rate. A waiting set counts as one
 * record of its source, so that the source is not mistaken for an empty one.
 */
final class HeldSets {
    static final long DEFAULT_BUDGET_BYTES = 64 << 20;

    /** Used in place of a template id, for sets that wait for a sampling rate. */
    static final int SAMPLING_RATE = -1;

    private static final int OVERHEAD_BYTES = 400;

    private record Awaited(Session.Key session, int templateIdOrRate) {}

    /** A set, with its template if it waits only for a rate. */
    record HeldSet(long arrivalOrder, DataSet set, @Nullable Template template) {
        private Awaited awaited() {
            return new Awaited(set.message().session(), template == null ? set.templateId() : SAMPLING_RATE);
        }

        private long memoryBytes() {
            return OVERHEAD_BYTES + set.end() + (template == null ? 0 : template.memoryBytes());
        }
    }

    private final long budgetBytes;

    // Both maps are keyed by the order of arrival, oldest first.
    private final Map<Long, HeldSet> lackingRate = new LinkedHashMap<>();
    private final Map<Long, HeldSet> lackingTemplate = new LinkedHashMap<>();

    private final Map<Awaited, Deque<HeldSet>> byAwaited = new HashMap<>();
    private long nextArrivalOrder;
    private long bytes;

    HeldSets(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    void hold(DataSet set, @Nullable Template template) {
        HeldSet held = new HeldSet(nextArrivalOrder++, set.detach(), template);
        queueOf(held).put(held.arrivalOrder(), held);
        byAwaited
                .computeIfAbsent(held.awaited(), awaited -> new ArrayDeque<>(1))
                .add(held);
        bytes += held.memoryBytes();
        set.source().countRecords(1);
    }

    /** Removes the sets that wait for a template or for {@link #SAMPLING_RATE}, and returns them oldest first. */
    Collection<HeldSet> release(Session.Key session, int templateIdOrRate) {
        Deque<HeldSet> released = byAwaited.isEmpty() ? null : byAwaited.remove(new Awaited(session, templateIdOrRate));
        if (released == null) {
            return List.of();
        }
        released.forEach(this::forget);
        return released;
    }

    /** Removes the oldest set. Sets that lack only a rate go first, since they can still be decoded. */
    HeldSet removeOldest() {
        HeldSet oldest = (lackingRate.isEmpty() ? lackingTemplate : lackingRate)
                .values()
                .iterator()
                .next();
        Deque<HeldSet> alike = requireNonNull(byAwaited.get(oldest.awaited()));
        alike.remove();
        if (alike.isEmpty()) {
            byAwaited.remove(oldest.awaited());
        }
        forget(oldest);
        return oldest;
    }

    /** Removes the sets of some sessions, and returns them oldest first. */
    List<HeldSet> releaseAll(Predicate<Session.Key> sessions) {
        List<HeldSet> released = new ArrayList<>();
        for (Awaited awaited : List.copyOf(byAwaited.keySet())) {
            if (sessions.test(awaited.session())) {
                released.addAll(release(awaited.session(), awaited.templateIdOrRate()));
            }
        }
        released.sort(Comparator.comparingLong(HeldSet::arrivalOrder));
        return released;
    }

    boolean isOverBudget() {
        return bytes > budgetBytes;
    }

    private Map<Long, HeldSet> queueOf(HeldSet held) {
        return held.template() == null ? lackingTemplate : lackingRate;
    }

    private void forget(HeldSet held) {
        queueOf(held).remove(held.arrivalOrder());
        bytes -= held.memoryBytes();
        held.set().source().countRecords(-1);
    }
}
