package dev.tracevault.model.scope;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.io.Serializable;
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
        Matcher parts = CIDR.matcher(cidr);
        if (!parts.matches()) {
            throw notASubnet(cidr);
        }
        IpAddress address = IpAddress.parse(parts.group(1)).orElseThrow(() -> notASubnet(cidr));
        int prefixLength = parts.group(2) == null ? address.bits() : Integer.parseInt(parts.group(2));
        if (prefixLength > address.bits()) {
            throw notASubnet(cidr);
        }
        return around(address, prefixLength);
    }

    public boolean contains(IpAddress address) {
        return address.ipv6() == network.ipv6() && address.network(prefixLength).equals(network);
    }

    @Override
    public String toString() {
        return network + "/" + prefixLength;
    }

    private static TracevaultException notASubnet(String text) {
        return new TracevaultException("'" + text + "' is not a subnet; write one as 10.0.0.0/8 or 2001:db8::/32");
    }
}
