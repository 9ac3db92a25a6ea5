package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.health.Tallies.Count;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.model.IpAddress;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Where receivers hand over what they got. */
public record Intake(Inbox inbox, Tallies tallies, Predicate<IpAddress> allowed, Consumer<String> log) {
    /** Strangers are counted together, so that they cannot crowd out real senders. */
    boolean admits(String input, IpAddress sender) {
        boolean admitted = allowed.test(sender);
        tallies.add(input, null, Count.REFUSED, admitted ? 0 : 1);
        return admitted;
    }

    /** For a sender who cannot be made to wait. */
    void offer(String input, Received record) {
        tallies.add(input, record.from(), inbox.offer(record) ? Count.RECEIVED : Count.QUEUE_DROPS, 1);
    }

    /** @param notes kept or lost together with the record, and not counted */
    void put(String input, Received record, Received... notes) throws InterruptedException {
        inbox.put(record, notes);
        tallies.add(input, record.from(), Count.RECEIVED, 1);
    }
}
