package dev.tracevault.cluster;

import dev.tracevault.capture.extract.PcapWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.jspecify.annotations.Nullable;

/** Writes the file's header only with the first packet, because the header needs that packet's link type. */
final class PcapRecordWriter<K> extends RecordWriter<K, PacketWritable> {
    /** Wireshark and libpcap treat a longer frame as damage. */
    private static final int MAX_FRAME_BYTES = 262_144;

    private static final long MAX_SECONDS = 0xFFFF_FFFFL;

    private final OutputStream out;
    private @Nullable PcapWriter pcap;

    PcapRecordWriter(OutputStream out) {
        this.out = new BufferedOutputStream(out, 64 << 10);
    }

    @Override
    public void write(K ignored, PacketWritable packet) throws IOException {
        if (packet.capturedBytes() > MAX_FRAME_BYTES) {
            throw new IOException("pcap holds frames of up to " + MAX_FRAME_BYTES + " bytes, not "
                    + packet.capturedBytes() + "; cut the frame short");
        }
        if (packet.timeNanos() / 1_000_000_000 > MAX_SECONDS) {
            throw new IOException("pcap cannot hold a time after the year 2106");
        }
        writer(packet.linkType())
                .write(packet.linkType(), Math.max(0, packet.timeNanos()), packet.wireBytes(), packet.heapFrame());
    }

    @Override
    public void close(TaskAttemptContext task) throws IOException {
        try (out) {
            writer(PcapWriter.ETHERNET);
        }
    }

    private PcapWriter writer(int linkType) throws IOException {
        if (pcap == null) {
            pcap = new PcapWriter(out, linkType, true);
        }
        return pcap;
    }
}
