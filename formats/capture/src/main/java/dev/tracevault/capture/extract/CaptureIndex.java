package dev.tracevault.capture.extract;

import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.framing.Framing;
import dev.tracevault.capture.framing.FramingText;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.model.Content;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Places in a capture where a reader can start, found by reading it from its beginning. */
public record CaptureIndex(List<RecordRange> ranges) {
    /** The size of the ranges that {@code evidence.stretches} lists. */
    public static final int STRETCH_BYTES = 4 << 20;

    /** Reads a capture and indexes it in ranges of about {@code rangeBytes}. The index ends at any damage. */
    public static CaptureIndex build(CaptureFormat format, Content content, int rangeBytes) {
        List<RecordRange> ranges = new ArrayList<>();
        RangeReader reader = new RangeReader(content, format.start(), Long.MAX_VALUE);
        Boundary start = format.start();
        for (PacketBatch batch = reader.read(); batch != null; batch = reader.read()) {
            LongSummaryStatistics times = IntStream.range(0, batch.size())
                    .mapToObj(batch::get)
                    .mapToLong(packet -> packet.timeNanos)
                    .filter(nanos -> nanos != Packet.NONE)
                    .map(nanos -> nanos / 1000)
                    .summaryStatistics();
            RecordRange piece = new RecordRange(start, reader.next().offset(), times.getMin(), times.getMax());
            int last = ranges.size() - 1;
            if (last >= 0
                    && piece.start().offset() / rangeBytes
                            == ranges.get(last).start().offset() / rangeBytes) {
                ranges.set(last, ranges.get(last).joinedWith(piece));
            } else {
                ranges.add(piece);
            }
            start = reader.next();
        }
        return new CaptureIndex(ranges);
    }

    public static CaptureIndex parse(String text) {
        List<RecordRange> ranges = new ArrayList<>();
        Boundary start = CaptureFormat.PCAP.start();
        for (String line : text.lines().toList()) {
            String[] fields = line.split(" ", -1);
            Framing framing = fields.length > 3 ? FramingText.parse(fields[3]) : start.framing();
            long end = Long.parseLong(fields[0]);
            ranges.add(new RecordRange(
                    new Boundary(start.offset(), framing), end, Long.parseLong(fields[1]), Long.parseLong(fields[2])));
            start = new Boundary(end, framing);
        }
        return new CaptureIndex(ranges);
    }

    /** The wanted ranges, with adjacent ones joined. */
    public List<RecordRange> runs(Predicate<RecordRange> wanted) {
        List<RecordRange> runs = new ArrayList<>();
        for (RecordRange range : ranges.stream().filter(wanted).toList()) {
            int last = runs.size() - 1;
            if (last >= 0 && runs.get(last).endOffset() == range.start().offset()) {
                runs.set(last, runs.get(last).joinedWith(range));
            } else {
                runs.add(range);
            }
        }
        return runs;
    }

    /**
     * The stored form, with a line for each range: its end offset, its first and last times and, if it changed, its
     * framing.
     */
    public String toText() {
        StringJoiner lines = new StringJoiner("\n");
        Framing previous = null;
        for (RecordRange range : ranges) {
            Framing framing = range.start().framing();
            lines.add(range.endOffset() + " " + range.firstMicros() + " " + range.lastMicros()
                    + (framing.equals(previous) ? "" : " " + FramingText.of(framing)));
            previous = framing;
        }
        return lines.toString();
    }
}
