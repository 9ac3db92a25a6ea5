package dev.tracevault.bench;

import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.format.FlowExportFormat;
import dev.tracevault.ingest.format.FlowWriters;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.vault.Vault;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;

/** Makes up NetFlow v5 between 50,000 addresses. */
final class RandomFlows {
    private static final int ADDRESSES = 50_000;
    private static final int UPTIME_MILLIS = 1_000_000;

    private RandomFlows() {}

    /** Makes a datagram whose flows begin and end at the time of export. */
    static ByteBuffer datagram(SplittableRandom random, int flows, long sequence, long epochSecond) {
        ByteBuffer out = ByteBuffer.allocate(24 + 48 * flows);
        out.putShort((short) 5)
                .putShort((short) flows)
                .putInt(UPTIME_MILLIS)
                .putInt((int) epochSecond)
                .putInt(0)
                .putInt((int) sequence)
                .putInt(0);
        for (int flow = 0; flow < flows; flow++) {
            int packets = 1 + random.nextInt(100);
            out.putInt(0x0A000000 + random.nextInt(ADDRESSES))
                    .putInt(0x0A000000 + random.nextInt(ADDRESSES))
                    .putLong(0);
            out.putInt(packets)
                    .putInt(packets * (40 + random.nextInt(1400)))
                    .putInt(UPTIME_MILLIS)
                    .putInt(UPTIME_MILLIS);
            out.putShort((short) random.nextInt(65_536))
                    .putShort((short) 443)
                    .putInt(0x001B0600)
                    .putLong(0);
        }
        return out.flip();
    }

    /** Stores datagrams as one source, in this process. */
    static void commit(Vault vault, long sourceId, List<ByteBuffer> datagrams) {
        try (IngestCommit commit = new IngestCommit(vault, null)) {
            Source source = new Source(sourceId, 0);
            FlowWriters writers = new FlowWriters(Runnable::run, 1, commit.transaction()::newSink);
            ExportDecoder decoder = FlowExportFormat.newExportDecoder(writers, SamplingOverrides.NONE);
            for (ByteBuffer datagram : datagrams) {
                byte[] bytes = new byte[datagram.remaining()];
                datagram.duplicate().get(bytes);
                ExportFile.NETFLOW_V5.read(new ArrayContent(bytes), source, decoder);
            }
            writers.finish();
            commit.addLive(source, "flows", "collected-flows");
            commit.commit(Runnable::run, true);
        }
    }
}
