package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Recording;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedCapturesTest {
    private static final byte[] PACKET = ip("192.0.2.1", "192.0.2.2", 17, udp(1000, 2000, new byte[2]));
    private static final int RECORD_BYTES = 16 + 14 + PACKET.length;
    private static final Recording THREE =
            new Recording().ip(0, PACKET).ip(1, PACKET).ip(2, PACKET);

    @Test
    void aFileCutAnywhereKeepsItsWholeRecords() {
        byte[] file = THREE.pcap();
        for (int length = 24; length <= file.length; length++) {
            Source source = new Analysis()
                    .splitBytes(50)
                    .run(Arrays.copyOf(file, length))
                    .source();
            int whole = (length - 24) / RECORD_BYTES;
            assertThat(source.records()).isEqualTo(whole);
            if (length == 24 + whole * RECORD_BYTES) {
                assertThat(source.damage()).isNull();
            } else {
                assertThat(source.damage())
                        .startsWith("at offset " + (24 + whole * RECORD_BYTES) + ", the file is cut short");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, 262_145})
    void anImpossibleLengthEndsTheFile(int length) {
        byte[] pcap = THREE.pcap(ByteOrder.BIG_ENDIAN, false);
        ByteBuffer.wrap(pcap).putInt(24 + RECORD_BYTES + 8, length);
        byte[] pcapng = THREE.pcapng(ByteOrder.BIG_ENDIAN, 6);
        ByteBuffer.wrap(pcapng).putInt(56 + 76 + 20, length);

        Analysis analysis = new Analysis().run(pcap, pcapng, THREE.pcap());

        assertThat(analysis.sources)
                .extracting(Source::records, Source::endOffset)
                .containsExactly(tuple(1L, 24L + RECORD_BYTES), tuple(1L, 132L), tuple(3L, 24L + 3L * RECORD_BYTES));
        assertThat(analysis.sources.subList(0, 2)).allSatisfy(source -> assertThat(source.damage())
                .contains("claims " + Integer.toUnsignedString(length)));
    }

    @Test
    void zerosAfterACrashAreNotPackets() {
        Source source = new Analysis().run(join(THREE.pcap(), new byte[4096])).source();
        assertThat(source.records()).isEqualTo(3);
        assertThat(source.damage()).contains("zeros");
    }

    @Test
    @Timeout(120)
    void mutatedCapturesNeverThrowAndLoseNoIpPacket() {
        Recording traffic = RandomTraffic.of(9, 40);
        Random random = new Random(9);
        for (int round = 0; round < 400; round++) {
            byte[] file = round % 2 == 0 ? traffic.pcap() : traffic.pcapng(ByteOrder.LITTLE_ENDIAN, 6);
            for (int changes = 1 + random.nextInt(60); changes > 0; changes--) {
                file[12 + random.nextInt(file.length - 12)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : -random.nextInt(2));
            }
            Analysis analysis = new Analysis().splitBytes(4000).run(file);
            List<String> senders = analysis.select(Packets.TABLE, "src_ip");
            long copies = analysis.source().notes().getOrDefault(DuplicateFilter.NOTE, 0L);
            assertThat(senders.size() + copies).isEqualTo(analysis.source().records());
            assertThat(analysis.rows.sum(Flows.TABLE, "packets"))
                    .isEqualTo(senders.stream()
                            .filter(sender -> !sender.equals("null"))
                            .count());
        }
    }

    @Test
    void offsetsAndCountersPassFourGigabytes() {
        byte[] one = new Recording()
                .ip(0, ip("192.0.2.1", "192.0.2.2", 17, udp(1, 2, new byte[60_000])))
                .pcap();
        int recordBytes = one.length - 24;
        long records = 75_000;
        Content repeated = new Content() {
            @Override
            public long size() {
                return 24 + records * recordBytes;
            }

            @Override
            public int read(long position, byte[] into, int offset, int length) {
                int at = position < 24 ? (int) position : 24 + (int) ((position - 24) % recordBytes);
                return position >= size() ? -1 : new ArrayContent(one).read(at, into, offset, length);
            }
        };
        CollectedRows rows = new CollectedRows();
        TrafficAnalyzer analyzer =
                new TrafficAnalyzer(Runnable::run, 1, rows::newSink, Protocols.BUILT_IN, false, true, 10);
        CaptureReader reader = new CaptureReader(Runnable::run, 1, 1 << 20, analyzer);
        Source source = new Source(0, 0);
        reader.read(source, CaptureFormat.PCAP, repeated);
        reader.finish();
        analyzer.finish();

        assertThat(source.endOffset()).isEqualTo(repeated.size()).isGreaterThan(1L << 32);
        assertThat(rows.select(Flows.TABLE, "packets", "bytes")).containsExactly(records + " " + records * 60_028);
    }
}
