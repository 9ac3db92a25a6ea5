package dev.tracevault.net;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Converts and prints the socket addresses of servers and their clients. */
public final class SocketAddresses {
    private SocketAddresses() {}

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

    public static TracevaultException cannotListen(InetSocketAddress address, Exception cause) {
        return new TracevaultException("cannot listen on " + show(address) + ": " + cause.getMessage(), cause);
    }
}
