package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.health.SenderCounters.Count;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.model.IpAddress;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Where receivers hand over what they got. */
public record Intake(Inbox inbox, SenderCounters counters, Predicate<IpAddress> allowed, Consumer<String> log) {
    /**
     * Senders that are not allowed are counted together, so that they cannot crowd real senders out of the counters.
     */
    boolean admits(String input, IpAddress sender) {
        boolean admitted = allowed.test(sender);
        counters.add(input, null, Count.REFUSED, admitted ? 0 : 1);
        return admitted;
    }

    /**
     * Takes a record, or drops and counts it if there is no room. This is for UDP and interfaces, which cannot be made
     * to wait.
     */
    void offer(String input, SpoolRecord record) {
        counters.add(input, record.from(), inbox.offer(record) ? Count.RECEIVED : Count.QUEUE_DROPS, 1);
    }

    /**
     * Takes a record, and waits for room if it must. A crash keeps or loses the {@code notes} together with the record.
     */
    void put(String input, SpoolRecord record, SpoolRecord... notes) throws InterruptedException {
        inbox.put(record, notes);
        counters.add(input, record.from(), Count.RECEIVED, 1);
    }
}
