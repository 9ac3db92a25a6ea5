package dev.tracevault.cluster;

import dev.tracevault.cluster.internal.formats.NumberRows;
import dev.tracevault.cluster.internal.formats.RecordScanner;
import dev.tracevault.cluster.internal.formats.SyncPoint;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.Flow;
import dev.tracevault.netflow.FlowBatch;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.Sender;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads NetFlow v5 datagrams, one at a time. Each can be decoded alone, so a sync point has no state. */
final class NetflowV5Scanner implements RecordScanner<FlowWritable> {
    private static final int HEADER_BYTES = 24;
    private static final int RECORD_BYTES = 48;

    private final Content content;
    private final byte[] datagram = new byte[65_535];
    private final FlowBatch flows = new FlowBatch();
    private final NumberRows rows = new NumberRows(Flows.TABLE);
    private final Source source = new Source(0, 0);
    private final Sender sender = new Sender(null, 0);
    private final ExportDecoder decoder = new ExportDecoder(
            flows,
            SamplingOverrides.NONE,
            (link, bytes, start, length, frameBytes, flow) -> Flow.UNKNOWN,
            Duration.ZERO);
    private long datagramOffset;
    private long nextOffset;
    private boolean finished;
    private @Nullable String damage;

    private NetflowV5Scanner(Content content, long offset) {
        this.content = content;
        this.nextOffset = offset;
    }

    static NetflowV5Scanner open(byte[] head, Content content, SyncPoint from) throws IOException {
        if (!ExportFile.of(head).equals(Optional.of(ExportFile.NETFLOW_V5))) {
            throw new IOException("it is not a file of NetFlow v5 datagrams");
        }
        return new NetflowV5Scanner(content, from.offset());
    }

    @Override
    public int scan(int bytes) {
        rows.clear();
        datagramOffset = nextOffset;
        try {
            finished = content.read(datagramOffset, datagram, 0, 1) < 0;
            if (!finished) {
                int length = readRest();
                decoder.decode(new Export(datagram, 0, length, length, sender, 0), source);
                flows.drainTo(rows);
                nextOffset += length;
            }
        } catch (IOException e) {
            finished = true;
            damage = "at offset " + datagramOffset + ", " + e.getMessage();
        }
        return rows.size();
    }

    @Override
    public long copy(int index, FlowWritable into) {
        into.set(rows.get(index));
        return datagramOffset + HEADER_BYTES + (long) index * RECORD_BYTES;
    }

    @Override
    public SyncPoint next() {
        return new SyncPoint(nextOffset, "");
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public @Nullable String damage() {
        return damage;
    }

    private int readRest() throws IOException {
        fill(1, HEADER_BYTES);
        int length = ExportFile.NETFLOW_V5.lengthAt(datagram, 0);
        if (length == 0) {
            throw new IOException("there is no header of a NetFlow v5 datagram");
        }
        fill(HEADER_BYTES, length);
        return length;
    }

    private void fill(int from, int to) throws IOException {
        for (int at = from; at < to; ) {
            int count = content.read(datagramOffset + at, datagram, at, to - at);
            if (count < 0) {
                throw new EOFException("the file is cut short within a datagram");
            }
            at += count;
        }
    }
}
