package dev.tracevault.server.receive;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.server.health.Tallies;
import dev.tracevault.server.health.Tallies.Count;
import dev.tracevault.server.spool.Inbox;
import dev.tracevault.server.spool.Received;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Where receivers hand over what they got. */
public record Intake(Inbox inbox, Tallies tallies, Predicate<IpAddress> allowed, Consumer<String> log) {
    public static IpAddress addressOf(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        return bytes.remaining() == Integer.BYTES
                ? new IpAddress(false, 0, Integer.toUnsignedLong(bytes.getInt()))
                : new IpAddress(true, bytes.getLong(), bytes.getLong());
    }

    public static String show(InetSocketAddress address) {
        IpAddress host = addressOf(address.getAddress());
        return (host.ipv6() ? "[" + host + "]" : host.toString()) + ":" + address.getPort();
    }

    static TracevaultException cannotListen(InetSocketAddress address, Exception cause) {
        return new TracevaultException("cannot listen on " + show(address) + ": " + cause.getMessage(), cause);
    }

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
