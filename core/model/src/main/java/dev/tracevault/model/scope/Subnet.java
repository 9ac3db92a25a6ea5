package dev.tracevault.model.scope;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A block of addresses; {@code network} has no bits set after the prefix. */
public record Subnet(IpAddress network, int prefixLength) implements Serializable {
    private static final Pattern CIDR = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

    public static Subnet around(IpAddress address, int prefixLength) {
        return new Subnet(address.network(prefixLength), prefixLength);
    }

    /** Parses CIDR text. An address without a prefix length stands for just that address. */
    public static Subnet parse(String cidr) {
        return tryParse(cidr)
                .orElseThrow(() -> new TracevaultException(
                        "'" + cidr + "' is not a subnet; write one as 10.0.0.0/8 or 2001:db8::/32"));
    }

    /** As {@link #parse}, but empty for any other text. */
    public static Optional<Subnet> tryParse(String cidr) {
        Matcher parts = CIDR.matcher(cidr);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return IpAddress.parse(parts.group(1)).flatMap(address -> {
            int prefixLength = parts.group(2) == null ? address.bits() : Integer.parseInt(parts.group(2));
            return prefixLength > address.bits() ? Optional.empty() : Optional.of(around(address, prefixLength));
        });
    }

    public boolean contains(IpAddress address) {
        return address.ipv6() == network.ipv6() && address.network(prefixLength).equals(network);
    }

    @Override
    public String toString() {
        return network + "/" + prefixLength;
    }
}
