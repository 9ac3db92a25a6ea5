package dev.tracevault.fuzz;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.flowSample;
import static dev.tracevault.testing.Exports.i64;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.sampledHeader;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.sflow;
import static dev.tracevault.testing.Exports.tagged;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v5;
import static dev.tracevault.testing.Exports.v5Record;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Exports.v9OptionsTemplate;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.u16;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.format.FlowExportFormat;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.FlowBatch;
import dev.tracevault.netflow.NfdumpField;
import dev.tracevault.netflow.NfdumpFlows;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.Sender;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Flow exports. An input is datagrams if it starts with {@link #MARK}, nfdump's records if it starts with {@code ts=},
 * and otherwise a file. Each datagram follows a mark and a byte of flags.
 */
final class FlowExportsTest extends FuzzTarget {
    private static final String MARK = "~|~";
    private static final int SENDER = 3;
    private static final int CUT = 4;
    private static final int RECALLED = 8;
    private static final int AFTER_RESTART = 16;

    private static final SamplingOverrides RATES = SamplingOverrides.parse(List.of("0.0.0.3=7"));

    @Override
    void parse(byte[] input) {
        String text = new String(input, ISO_8859_1);
        Source source = new Source(1, 0);
        StorableRows rows = new StorableRows();
        FlowBatch batch = new FlowBatch();
        if (text.startsWith(MARK)) {
            readDatagrams(text.substring(MARK.length()), source, batch);
        } else if (text.startsWith("ts=")) {
            readNfdump(text, source, rows);
        } else {
            ExportFile.of(input).ifPresent(format -> readFile(format, input, source, batch));
        }
        batch.drainTo(rows);
        assertThat(source.records() - source.skipped()).isEqualTo(rows.count());
    }

    private static void readDatagrams(String text, Source source, FlowBatch batch) {
        ExportDecoder decoder = FlowExportFormat.newExportDecoder(batch, RATES);
        int restarts = 0;
        for (String piece : text.split("~\\|~", -1)) {
            byte[] bytes = piece.getBytes(ISO_8859_1);
            int flags = bytes.length == 0 ? 0 : bytes[0];
            if ((flags & AFTER_RESTART) != 0 && restarts++ < 2) {
                decoder = restart(decoder, source, batch);
            }
            int start = Math.min(1, bytes.length);
            int sentBytes = bytes.length - start + ((flags & CUT) == 0 ? 0 : 40);
            Sender sender = new Sender(new IpAddress(false, 0, flags & SENDER), 50_000);
            Export export = new Export(bytes, start, bytes.length, sentBytes, sender, Recording.START_MICROS);
            if ((flags & RECALLED) != 0) {
                decoder.recall(export);
            } else {
                decoder.decode(export, source);
            }
        }
        decoder.finish();
    }

    /** Makes a new decoder with the state that the collector keeps across a restart. */
    private static ExportDecoder restart(ExportDecoder old, Source source, FlowBatch batch) {
        List<Export> waiting = old.takeWaiting(0);
        ExportDecoder decoder = FlowExportFormat.newExportDecoder(batch, RATES);
        old.saveAll().forEach(decoder::restore);
        waiting.forEach(export -> decoder.retry(export, source));
        return decoder;
    }

    private static void readFile(ExportFile format, byte[] file, Source source, FlowBatch batch) {
        ExportDecoder decoder = FlowExportFormat.newExportDecoder(batch, RATES);
        format.read(new ArrayContent(file), source, decoder);
        decoder.finish();
        assertThat(source.damage() == null).isEqualTo(source.endOffset() == file.length);
    }

    /** A record is a line of {@code NAME=VALUE} words. */
    private static void readNfdump(String text, Source source, StorableRows rows) {
        NfdumpFlows flows = new NfdumpFlows(rows, RATES, Long::parseLong);
        for (String line : text.split("\n", -1)) {
            Map<NfdumpField, String> record = new EnumMap<>(NfdumpField.class);
            for (String word : line.split(" ", -1)) {
                String[] parts = word.split("=", 2);
                NfdumpField field = NfdumpField.named(parts[0]);
                if (field != null && parts.length == 2 && !parts[1].isEmpty()) {
                    record.put(field, parts[1]);
                }
            }
            source.countRecords(1);
            flows.write(record, source);
        }
    }

    @Override
    List<byte[]> seeds() {
        byte[] frame = Frames.ethernet(Frames.ip("10.0.0.1", "10.0.0.2", 17, Frames.udp(1, 53, new byte[4])));
        byte[] fields = template(256, "8:4 28:16 82:65535 1:4 2:2 4:1 22:4 21:4 48:1 10:1");
        byte[] data = set(256, i32(1), address("::1"), "02 6162", i32(100), "0001 06", i32(1), i32(2), "01 07");
        byte[] v5 = v5(5000, 10, v5Record("10.0.0.1", 1, 2, 3));
        byte[] options = ipfix(
                0,
                set(3, optionsTemplate(257, "149:4 311:8 160:8"), optionsTemplate(258, "302:1 305:1 306:1")),
                set(257, i32(1), "3f50624dd2f1a9fc", i64(SECONDS * 1000L)),
                set(258, "01 01 63"));
        byte[] flows = ipfix(0, set(2, fields), data, set(2, "0100 0000 0002 0000"), set(3, "0003 0000"));
        return List.of(
                datagrams(0, v5, v5),
                datagrams(CUT, v5, flows),
                datagrams(RECALLED, options, flows),
                datagrams(0, join(options, ipfix(1, set(2, fields), data)), flows),
                datagrams(AFTER_RESTART, ipfix(0, data), options, flows),
                datagrams(
                        1,
                        v9(0, 5000, data),
                        v9(0, 5000, set(0, fields)),
                        v9(0, 5000, set(1, v9OptionsTemplate(257, "2:2 5:2", "34:1")), set(257, "0007 0100 0a"))),
                oneSet("148:1 233:1 231:1 232:1 298:1", "01 05 0a0a01 01 05 0a0a01 01 02 141402"),
                oneSet("154:8 157:8 29305/1:2 9/1:1 309:1 310:1", i64(1), i64(2), "0001 00 01 0a"),
                oneSet("150:4 161:4 323:8 4:1 176:1 177:1 32:2", i32(SECONDS), i32(1), i64(1), "01 03 01 0000"),
                oneSet("158:4 159:4 130:4 18:4 307:1 308:1", i32(9), i32(1), i32(3), i32(4), "01 09"),
                oneSet("312:2 315:65535", "0040 ff", u16(frame.length), frame),
                datagrams(
                        0,
                        sflow("192.0.2.9", flowSample(9, sampledHeader(frame), tagged(1002, i32(1), i32(7)))),
                        sflow(
                                "2001:db8::9",
                                flowSample(
                                        9,
                                        tagged(4, new byte[56]),
                                        tagged(1003, i32(1), new byte[16], i32(1), i32(2), i32(1), i32(7))),
                                tagged(3, new byte[44]),
                                tagged(2, new byte[12]))),
                join(options, flows),
                join(v5, v5),
                """
                ts=1741507201.5 td=1,5 sa=10.0.0.1 da=::1 pr=ICMP dp=3.1 ipkt=1 ibyt=80.0 ra=0.0.0.3 event=UPDATE
                ts=0 te=1741507201000 pr=6 sp=1 dp=2 flg=0x1b obyt=1 in=1 nh=10.0.0.9 event=DELETE xEvent=1 sampled=1
                ts=1741507201000000 pr=1 icmpType=8 icmpCode=0 flg=...AP.SF
                """.getBytes(ISO_8859_1));
    }

    private static byte[] oneSet(String fields, Object... records) {
        return datagrams(0, ipfix(0, set(2, template(256, fields)), set(256, records)));
    }

    private static byte[] datagrams(int flags, byte[]... datagrams) {
        byte[] before = Arrays.copyOf(MARK.getBytes(ISO_8859_1), MARK.length() + 1);
        before[MARK.length()] = (byte) flags;
        return join(Stream.of(datagrams).map(datagram -> join(before, datagram)).toArray());
    }
}
