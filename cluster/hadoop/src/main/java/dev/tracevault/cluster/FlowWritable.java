package dev.tracevault.cluster;

import dev.tracevault.model.AddressText;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.jspecify.annotations.Nullable;

/**
 * A NetFlow v5 record, with the values that it has as a row of {@code flows}. Readers reuse the object, so copy what you
 * keep.
 */
public final class FlowWritable implements Writable {
    /** Stands for a number that the record does not have. */
    public static final int NONE = -1;

    /** Indexed by the columns of {@code flows}. An address is stored as its 32 bits. */
    private final long[] values = new long[Flows.TABLE.columns().size()];

    /** Microseconds since 1970, in UTC. */
    public long startMicros() {
        return get(Table.TS);
    }

    public long endMicros() {
        return get(Flows.END_TS);
    }

    public String srcIp() {
        return address(Flows.SRC_IP);
    }

    public String dstIp() {
        return address(Flows.DST_IP);
    }

    public @Nullable String nextHop() {
        return get(Flows.NEXT_HOP) == NONE ? null : address(Flows.NEXT_HOP);
    }

    public int srcPort() {
        return (int) get(Flows.SRC_PORT);
    }

    public int dstPort() {
        return (int) get(Flows.DST_PORT);
    }

    public int protocol() {
        return (int) get(Flows.PROTOCOL);
    }

    public int tcpFlags() {
        return (int) get(Flows.TCP_FLAGS);
    }

    public int icmpType() {
        return (int) get(Flows.ICMP_TYPE);
    }

    public int icmpCode() {
        return (int) get(Flows.ICMP_CODE);
    }

    /** The number of packets, scaled by the sampling rate. */
    public long packets() {
        return get(Flows.PACKETS);
    }

    /** The number of bytes, scaled by the sampling rate. */
    public long bytes() {
        return get(Flows.BYTES);
    }

    public long samplingRate() {
        return get(Flows.SAMPLING_RATE);
    }

    public long inInterface() {
        return get(Flows.IN_INTERFACE);
    }

    public long outInterface() {
        return get(Flows.OUT_INTERFACE);
    }

    public long srcAs() {
        return get(Flows.SRC_AS);
    }

    public long dstAs() {
        return get(Flows.DST_AS);
    }

    @Override
    public void write(DataOutput out) throws IOException {
        for (long value : values) {
            WritableUtils.writeVLong(out, value);
        }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        for (int index = 0; index < values.length; index++) {
            values[index] = WritableUtils.readVLong(in);
        }
    }

    /** Tab-separated: start, end, source address and port, destination address and port, protocol, packets and bytes. */
    @Override
    public String toString() {
        return TabSeparated.join(
                startMicros(), endMicros(), srcIp(), srcPort(), dstIp(), dstPort(), protocol(), packets(), bytes());
    }

    void set(long[] row) {
        System.arraycopy(row, 0, values, 0, values.length);
    }

    private long get(Column column) {
        return values[column.index()];
    }

    private String address(Column column) {
        return AddressText.format(false, 0, get(column));
    }
}
