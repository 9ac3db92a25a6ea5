package dev.tracevault.federation.tls;

import dev.tracevault.model.TracevaultException;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/** Peers' addresses, as HOST:PORT. */
public final class PeerAddresses {
    private PeerAddresses() {}

    public static String show(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(address.getHostString(), address.getPort());
    }

    static InetSocketAddress resolve(String address) {
        int colon = address.lastIndexOf(':');
        InetSocketAddress resolved =
                new InetSocketAddress(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));
        if (resolved.isUnresolved()) {
            throw new TracevaultException("its host name is unknown");
        }
        return resolved;
    }
}
