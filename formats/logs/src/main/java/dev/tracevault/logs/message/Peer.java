package dev.tracevault.logs.message;

import dev.tracevault.model.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * Where an attempt came from.
 *
 * @param name what the log has in place of a valid address
 * @param port -1 if unknown
 */
public record Peer(@Nullable IpAddress address, @Nullable String name, int port) {
    public static final Peer LOCAL = new Peer(null, null, -1);

    /** The line can be read in several ways, of which the client wrote all but one. */
    static final Peer UNCLEAR = new Peer(null, null, -2);

    static Peer of(String host, int port) {
        if (host.isEmpty()) {
            return LOCAL;
        }
        int scope = host.indexOf('%');
        return IpAddress.parse(scope < 0 ? host : host.substring(0, scope))
                .map(address -> new Peer(unmapped(address), null, port))
                .orElseGet(() -> new Peer(null, host, port));
    }

    public boolean isUnclear() {
        return equals(UNCLEAR);
    }

    /** A name may stand for any address. */
    public boolean mayBe(Peer other) {
        if (address != null && other.address != null) {
            return address.equals(other.address);
        }
        return name == null || other.name == null || name.equals(other.name);
    }

    Peer completedBy(Peer earlier) {
        boolean fuller = (address == null && earlier.address != null) || (port < 0 && earlier.port >= 0);
        return fuller && mayBe(earlier) ? earlier : this;
    }

    /** A dual-stack socket shows an IPv4 client as {@code ::ffff:a.b.c.d}, which would not join with its flows. */
    private static IpAddress unmapped(IpAddress address) {
        boolean mapped = address.ipv6() && address.high() == 0 && address.low() >>> 32 == 0xFFFF;
        return mapped ? new IpAddress(false, 0, address.low() & 0xFFFF_FFFFL) : address;
    }
}
