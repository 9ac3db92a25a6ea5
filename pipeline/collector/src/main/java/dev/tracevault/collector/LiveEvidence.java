package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.extract.PcapWriter;
import dev.tracevault.collector.spool.RecordCodec;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.filesystem.BulkInputStream;
import dev.tracevault.ingest.commit.EvidenceKeeper;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps what a roll received as sealed captures, made by reading its segment once more. */
record LiveEvidence(Spool spool, int threads) {
    private static final int RAW_IP = 101;
    private static final int UDP = 17;
    private static final int FLOW_PORT = 2055;
    private static final int SYSLOG_PORT = 514;
    private static final int MAX_PAYLOAD_BYTES = 65_507;

    void keepPackets(Roll roll, Source source, String interfaceName) throws IOException {
        keep(
                roll,
                source,
                true,
                record -> record instanceof CapturedFrame frame
                                && frame.interfaceName().equals(interfaceName)
                        ? frame
                        : null);
    }

    /**
     * Each datagram is given IP and UDP headers with its true sender, an unspecified receiver and the protocol's usual
     * port.
     */
    void keepDatagrams(Roll roll, Source source, Class<? extends Received> kind) throws IOException {
        keep(roll, source, false, record -> kind.isInstance(record) ? asPacket(kind.cast(record), source) : null);
    }

    private void keep(
            Roll roll, Source source, boolean isTraffic, Function<SpoolRecord, @Nullable CapturedFrame> packets)
            throws IOException {
        try (InputStream capture = new CaptureStream(spool.blocksOf(roll.segment()), roll.setAside(), packets)) {
            if (source.lastMicros() == 0) {
                source.includeTime(roll.segment().startMicros());
            }
            EvidenceKeeper.keepLive(roll.commit(), source, capture, isTraffic, threads);
        }
    }

    private static CapturedFrame asPacket(Received datagram, Source source) {
        IpAddress from = requireNonNull(datagram.from());
        int payloadBytes = Math.min(datagram.bytes().remaining(), MAX_PAYLOAD_BYTES);
        if (payloadBytes < datagram.bytes().remaining()) {
            source.note("message of which the evidence has only the first 65,507 bytes");
        }
        int udpBytes = 8 + payloadBytes;
        ByteBuffer packet = ByteBuffer.allocate((from.ipv6() ? 40 : 20) + udpBytes);
        if (from.ipv6()) {
            packet.putInt(6 << 28)
                    .putShort((short) udpBytes)
                    .put((byte) UDP)
                    .put((byte) 64)
                    .put(from.toBytes())
                    .put(new byte[16]);
        } else {
            packet.putShort((short) 0x4500)
                    .putShort((short) packet.capacity())
                    .putInt(0)
                    .put((byte) 64)
                    .put((byte) UDP)
                    .putShort((short) 0)
                    .put(from.toBytes())
                    .putInt(0);
        }
        if (datagram instanceof FlowDatagram flows) {
            packet.putShort((short) flows.port()).putShort((short) FLOW_PORT);
        } else {
            packet.putShort((short) ((SyslogMessage) datagram).port()).putShort((short) SYSLOG_PORT);
        }
        packet.putShort((short) udpBytes).putShort((short) 0).put(datagram.array(), datagram.start(), payloadBytes);
        return new CapturedFrame(datagram.nanos(), "", RAW_IP, packet.capacity(), packet.flip());
    }

    /** Some of a segment's records as a pcap file. */
    private static final class CaptureStream extends BulkInputStream {
        private final Spool.Blocks blocks;
        private final Set<Long> setAside;
        private final Function<SpoolRecord, @Nullable CapturedFrame> packets;
        private final ByteArrayOutputStream made = new ByteArrayOutputStream();
        private @Nullable PcapWriter writer;
        private InputStream ready = InputStream.nullInputStream();
        private long index;

        CaptureStream(Spool.Blocks blocks, Set<Long> setAside, Function<SpoolRecord, @Nullable CapturedFrame> packets) {
            this.blocks = blocks;
            this.setAside = setAside;
            this.packets = packets;
        }

        @Override
        protected int readSome(byte[] into, int offset, int length) throws IOException {
            int count;
            while ((count = ready.read(into, offset, length)) < 0 && convertBlock()) {
                ready = new ByteArrayInputStream(made.toByteArray());
                made.reset();
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            blocks.close();
        }

        private boolean convertBlock() throws IOException {
            byte[] block;
            try {
                block = blocks.next();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
            if (block == null) {
                return false;
            }
            List<CapturedFrame> wanted = new ArrayList<>();
            RecordCodec.readAll(block, record -> {
                if (!setAside.contains(index++)) {
                    Optional.ofNullable(packets.apply(record)).ifPresent(wanted::add);
                }
            });
            for (CapturedFrame packet : wanted) {
                writer = writer == null ? new PcapWriter(made, packet.linkType(), true) : writer;
                writer.write(packet.linkType(), packet.nanos(), packet.wireBytes(), packet.bytes());
            }
            return true;
        }
    }
}
