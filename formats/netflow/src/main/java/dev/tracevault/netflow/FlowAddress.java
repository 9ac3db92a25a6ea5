package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import dev.tracevault.model.Column;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowWriter;
import org.jspecify.annotations.Nullable;

/** An address of a reused {@link Flow}, which may have none. */
final class FlowAddress {
    private boolean present;
    private boolean ipv6;
    private long high;
    private long low;

    void clear() {
        present = false;
    }

    /** An IPv4 address that is sent as {@code ::ffff:a.b.c.d} is stored as IPv4, or it would not match its other rows. */
    void set(boolean isIpv6, long highBits, long lowBits) {
        boolean isMapped = isIpv6 && highBits == 0 && lowBits >>> 32 == 0xFFFF;
        present = true;
        ipv6 = isIpv6 && !isMapped;
        high = highBits;
        low = isMapped ? lowBits & 0xFFFF_FFFFL : lowBits;
    }

    boolean isIpv6() {
        return present && ipv6;
    }

    void set(@Nullable IpAddress address) {
        if (address != null) {
            set(address.ipv6(), address.high(), address.low());
        }
    }

    void read(boolean isIpv6, byte[] bytes, int at) {
        if (isIpv6) {
            set(true, Bytes.i64(bytes, at), Bytes.i64(bytes, at + 8));
        } else {
            set(false, 0, Bytes.u32(bytes, at));
        }
    }

    /** Exporters send zeros for a next hop or an agent that they do not know. */
    boolean isSpecified() {
        return present && (high | low) != 0;
    }

    boolean isSameAs(FlowAddress other) {
        return present && other.present && ipv6 == other.ipv6 && high == other.high && low == other.low;
    }

    long hash() {
        return present ? Hashes.mix(Hashes.mix(high) + low) : 0;
    }

    @Nullable
    IpAddress value() {
        return present ? new IpAddress(ipv6, high, low) : null;
    }

    void write(RowWriter row, Column column) {
        if (present) {
            row.setAddress(column, ipv6, high, low);
        }
    }
}
