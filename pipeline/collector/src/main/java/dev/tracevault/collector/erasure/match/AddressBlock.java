package dev.tracevault.collector.erasure.match;

import dev.tracevault.model.Bytes;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.scope.Subnet;

/** A subnet that tests addresses without allocating. An IPv4 address and its form ::ffff:a.b.c.d are the same. */
final class AddressBlock {
    private static final long IPV4_MAPPED = 0xFFFF_0000_0000L;
    private static final int MAPPED_PREFIX_BITS = 96;

    private final long high;
    private final long low;
    private final long highMask;
    private final long lowMask;
    private final boolean isIpv4;
    private final int prefixBits;

    AddressBlock(Subnet subnet) {
        IpAddress network = subnet.network();
        int bits = subnet.prefixLength() + (network.ipv6() ? 0 : MAPPED_PREFIX_BITS);
        IpAddress mask = new IpAddress(true, -1, -1).network(bits);
        high = network.high();
        low = network.ipv6() ? network.low() : IPV4_MAPPED | network.low();
        highMask = mask.high();
        lowMask = mask.low();
        isIpv4 = bits >= MAPPED_PREFIX_BITS && high == 0 && low >>> Integer.SIZE == IPV4_MAPPED >>> Integer.SIZE;
        prefixBits = isIpv4 ? bits - MAPPED_PREFIX_BITS : bits;
    }

    boolean isIpv4() {
        return isIpv4;
    }

    int prefixBits() {
        return prefixBits;
    }

    boolean containsIpv4(int address) {
        return isIpv4 && containsIpv6(0, IPV4_MAPPED | Integer.toUnsignedLong(address));
    }

    boolean containsIpv6(long otherHigh, long otherLow) {
        return (otherLow & lowMask) == low && (otherHigh & highMask) == high;
    }

    /** Whether an address of this subnet, in its own family's 4 or 16 bytes, starts at this index. */
    boolean isAt(byte[] bytes, int at, int to) {
        return isIpv4
                ? at + 4 <= to && containsIpv4(Bytes.i32(bytes, at))
                : at + 16 <= to && containsIpv6(Bytes.i64(bytes, at), Bytes.i64(bytes, at + 8));
    }
}
