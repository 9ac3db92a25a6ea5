package dev.tracevault.netflow.internal;

import dev.tracevault.model.internal.Source;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Everything that is remembered of exporters, within a budget. Those not heard for the longest are forgotten first. */
final class Exporters {
    static final long DEFAULT_BUDGET_BYTES = 128 << 20;

    private static final int MAX_SENDERS = 65_536;

    private final long budgetBytes;
    private final Map<Session.Key, Session> quietestFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<Sender> senders = new LinkedHashSet<>();
    private long bytes;

    Exporters(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    /**
     * Whether to decode a datagram. One with wrong lengths is worth salvaging only from a sender of sound ones: from
     * anyone else, it is more likely other traffic that starts with the same two bytes.
     */
    boolean trusts(Sender sender, boolean sound) {
        if (sound && senders.add(sender) && senders.size() > MAX_SENDERS) {
            senders.remove(senders.iterator().next());
        }
        return sound || sender.address() == null || senders.contains(sender);
    }

    Session session(Session.Key key) {
        return quietestFirst.computeIfAbsent(key, Session::new);
    }

    List<Export> lessons() {
        return quietestFirst.values().stream().flatMap(Session::lessons).toList();
    }

    /** Call it when a session may have grown. */
    void keepWithinBudget(Session changed, Source source) {
        if (changed.equals(quietestFirst.get(changed.key))) {
            bytes += changed.memoryBytes() - changed.countedBytes;
            changed.countedBytes = changed.memoryBytes();
        }
        while (bytes > budgetBytes) {
            Session quietest = quietestFirst.values().iterator().next();
            quietestFirst.remove(quietest.key);
            bytes -= quietest.countedBytes;
            source.note("exporters whose templates were forgotten to save memory");
        }
    }
}
