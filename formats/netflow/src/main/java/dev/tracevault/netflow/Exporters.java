package dev.tracevault.netflow;

import dev.tracevault.model.Source;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The sessions of all exporters, within a memory limit. The least recently used sessions are evicted first. */
final class Exporters {
    static final long DEFAULT_BUDGET_BYTES = 128 << 20;

    private static final int MAX_SENDERS = 65_536;
    private static final int MIN_TOTALS_TO_TRIM = 1000;

    private final long budgetBytes;
    private final Map<Session.Key, Session> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<Sender> senders = new LinkedHashSet<>();
    private long bytes;
    private @Nullable Session sessionWithMostTotals;

    Exporters(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    /**
     * Whether to decode a datagram. One with wrong lengths is decoded only if its sender has sent a well-formed export.
     * From any other sender, it is more likely other traffic that starts with the same two bytes.
     */
    boolean shouldDecode(Sender sender, boolean wellFormed) {
        if (wellFormed && senders.add(sender) && senders.size() > MAX_SENDERS) {
            senders.remove(senders.iterator().next());
        }
        return wellFormed || sender.address() == null || senders.contains(sender);
    }

    Session session(Session.Key key) {
        return leastRecentFirst.computeIfAbsent(key, Session::new);
    }

    /** The session that a message's sender shares among its ports, or that files share. */
    Session shared(MessageHeader message) {
        return shared(message.session(), message.clockMicros());
    }

    Session shared(Session.Key key, long micros) {
        Session shared = session(key.shared());
        shared.advanceTo(micros);
        return shared;
    }

    void restore(SavedState saved) {
        Session session = session(StateCodec.keyOf(saved));
        StateCodec.restore(saved, session);
        recount(session);
    }

    boolean knowsAnyRate() {
        return leastRecentFirst.values().stream().anyMatch(session -> !session.rates.isEmpty());
    }

    /** Saves the wanted sessions that have any state, least recently used first. */
    List<SavedState> save(Predicate<Session> wanted) {
        StateCodec codec = new StateCodec();
        return leastRecentFirst.values().stream()
                .filter(session -> session.key.isSaved() && wanted.test(session))
                .flatMap(session -> codec.save(session).stream())
                .toList();
    }

    /** Measures a session that may have grown, and evicts state if the limit is exceeded. */
    void keepWithinBudget(Session changed, Source source) {
        recount(changed);
        // Running totals go first, so that one exporter's many flows do not evict the other exporters' templates.
        while (bytes > budgetBytes
                && sessionWithMostTotals != null
                && sessionWithMostTotals.totals.size() > MIN_TOTALS_TO_TRIM) {
            sessionWithMostTotals.totals.keepOnly(sessionWithMostTotals.totals.size() / 10 * 9, source);
            recount(sessionWithMostTotals);
        }
        while (bytes > budgetBytes) {
            Session leastRecent = leastRecentFirst.values().iterator().next();
            leastRecentFirst.remove(leastRecent.key);
            bytes -= leastRecent.countedBytes;
            source.note("exporters whose templates were forgotten to save memory");
        }
    }

    private void recount(Session changed) {
        if (changed.equals(leastRecentFirst.get(changed.key))) {
            bytes += changed.memoryBytes() - changed.countedBytes;
            changed.countedBytes = changed.memoryBytes();
            if (sessionWithMostTotals == null || changed.totals.size() > sessionWithMostTotals.totals.size()) {
                sessionWithMostTotals = changed;
            }
        }
    }
}
