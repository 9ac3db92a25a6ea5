package dev.tracevault.collector.erasure.match;

import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.vault.scan.Row;
import java.util.stream.Stream;

/** An address, or every address of a subnet. */
public final class HostIdentifier implements Identifier {
    /** Almost any data holds a shorter prefix somewhere, so finding it outside an address field says nothing. */
    private static final int MIN_TELLING_PREFIX_BITS = 32;

    private final AddressBlock block;
    private final Row.TextTest quotes;

    public HostIdentifier(Subnet subnet) {
        block = new AddressBlock(subnet);
        Ipv4Quotes ipv4 = new Ipv4Quotes(block);
        Ipv6Quotes ipv6 = new Ipv6Quotes(block);
        quotes = block.isIpv4()
                ? (text, from, to) -> ipv4.anyIn(text, from, to) || ipv6.anyIn(text, from, to)
                : ipv6::anyIn;
    }

    @Override
    public boolean isQuotedIn(byte[] text, int from, int to) {
        // Most cells are just an address, and one pass over them settles it.
        long address = Ipv4Quotes.parseWhole(text, from, to);
        return address >= 0 ? block.containsIpv4((int) address) : Escapes.inAnyLayer(text, from, to, quotes);
    }

    @Override
    public Presence presenceIn(byte[] bytes, int from, int to) {
        if (AddressFields.anyIn(block, bytes, from, to) || isQuotedIn(bytes, from, to)) {
            return Presence.CERTAIN;
        }
        return block.prefixBits() >= MIN_TELLING_PREFIX_BITS && hasBytesIn(bytes, from, to)
                ? Presence.POSSIBLE
                : Presence.ABSENT;
    }

    @Override
    public boolean isQuotedAmid(byte[] bytes, int from, int to) {
        return isQuotedIn(bytes, from, to);
    }

    @Override
    public boolean mayBeInRecords(byte[] bytes, int from, int to) {
        return hasBytesIn(bytes, from, to) || isQuotedIn(bytes, from, to);
    }

    @Override
    public boolean isAddress(boolean ipv6, long high, long low) {
        return ipv6 ? block.containsIpv6(high, low) : block.containsIpv4((int) low);
    }

    @Override
    public Stream<ColumnRole> unrelatedRoles() {
        return Stream.empty();
    }

    private boolean hasBytesIn(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (block.isAt(bytes, at, to)) {
                return true;
            }
        }
        return false;
    }
}
