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
 * Data sets that wait for their template, or for their session's first sampling rate. While one waits it counts as one
 * record of its source, which is therefore never taken for empty.
 */
final class HeldSets {
    static final long DEFAULT_BUDGET_BYTES = 64 << 20;

    /** In the place of a template's id. */
    static final int SAMPLING_RATE = -1;

    private static final int OVERHEAD_BYTES = 400;

    private record Need(Session.Key session, int what) {}

    /** A set, with its template if it waits only for a rate. */
    record Held(long number, DataSet set, @Nullable Template template) {
        private Need need() {
            return new Need(set.message().session(), template == null ? set.templateId() : SAMPLING_RATE);
        }

        private long memoryBytes() {
            return OVERHEAD_BYTES + set.end() + (template == null ? 0 : template.memoryBytes());
        }
    }

    private final long budgetBytes;

    // Both by number, oldest first.
    private final Map<Long, Held> lackingRate = new LinkedHashMap<>();
    private final Map<Long, Held> lackingTemplate = new LinkedHashMap<>();

    private final Map<Need, Deque<Held>> byNeed = new HashMap<>();
    private long nextNumber;
    private long bytes;

    HeldSets(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    void hold(DataSet set, @Nullable Template template) {
        Held held = new Held(nextNumber++, set.detach(), template);
        queueOf(held).put(held.number(), held);
        byNeed.computeIfAbsent(held.need(), need -> new ArrayDeque<>(1)).add(held);
        bytes += held.memoryBytes();
        set.source().countRecords(1);
    }

    /** Removes the sets that wait for a template or for {@link #SAMPLING_RATE}, and returns them oldest first. */
    Collection<Held> release(Session.Key session, int what) {
        Deque<Held> released = byNeed.isEmpty() ? null : byNeed.remove(new Need(session, what));
        if (released == null) {
            return List.of();
        }
        released.forEach(this::forget);
        return released;
    }

    /** Takes those that lack only a rate first, as giving up on them loses no flow. */
    Held removeOldest() {
        Held oldest = (lackingRate.isEmpty() ? lackingTemplate : lackingRate)
                .values()
                .iterator()
                .next();
        Deque<Held> alike = requireNonNull(byNeed.get(oldest.need()));
        alike.remove();
        if (alike.isEmpty()) {
            byNeed.remove(oldest.need());
        }
        forget(oldest);
        return oldest;
    }

    /** Removes the sets of some sessions, and returns them oldest first. */
    List<Held> releaseAll(Predicate<Session.Key> sessions) {
        List<Held> released = new ArrayList<>();
        for (Need need : List.copyOf(byNeed.keySet())) {
            if (sessions.test(need.session())) {
                released.addAll(release(need.session(), need.what()));
            }
        }
        released.sort(Comparator.comparingLong(Held::number));
        return released;
    }

    boolean isOverBudget() {
        return bytes > budgetBytes;
    }

    private Map<Long, Held> queueOf(Held held) {
        return held.template() == null ? lackingTemplate : lackingRate;
    }

    private void forget(Held held) {
        queueOf(held).remove(held.number());
        bytes -= held.memoryBytes();
        held.set().source().countRecords(-1);
    }
}
