package dev.tracevault.logs.logins;

import dev.tracevault.model.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * Where an attempt came from.
 *
 * @param name what the log has in place of a valid address
 * @param port -1 if unknown
 */
record RemoteHost(@Nullable IpAddress address, @Nullable String name, int port) {
    static final RemoteHost LOCAL = new RemoteHost(null, null, -1);

    /** The user name contains a fake {@code from ADDRESS}, so we cannot tell which address is the client's. */
    static final RemoteHost UNCLEAR = new RemoteHost(null, null, -2);

    static RemoteHost of(String host, int port) {
        if (host.isEmpty()) {
            return LOCAL;
        }
        return IpAddress.parseLogged(host)
                .map(address -> new RemoteHost(address, null, port))
                .orElseGet(() -> new RemoteHost(null, host, port));
    }

    boolean isUnclear() {
        return equals(UNCLEAR);
    }

    /** Whether the two may be the same host. A name may stand for any address. */
    boolean mayBe(RemoteHost other) {
        if (address != null && other.address != null) {
            return address.equals(other.address);
        }
        return name == null || other.name == null || name.equals(other.name);
    }

    RemoteHost completedBy(RemoteHost earlier) {
        boolean fuller = (address == null && earlier.address != null) || (port < 0 && earlier.port >= 0);
        return fuller && mayBe(earlier) ? earlier : this;
    }
}
