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
public record CaptureIndex(List<Stretch> stretches) {
    public static final int STRETCH_BYTES = 4 << 20;

    /** It covers the records before any damage. */
    public static CaptureIndex build(CaptureFormat format, Content content, int stretchBytes) {
        List<Stretch> stretches = new ArrayList<>();
        RangeReader reader = new RangeReader(content, format.start(), Long.MAX_VALUE);
        Boundary start = format.start();
        for (PacketBatch batch = reader.read(); batch != null; batch = reader.read()) {
            LongSummaryStatistics times = IntStream.range(0, batch.size())
                    .mapToObj(batch::get)
                    .mapToLong(packet -> packet.timeNanos)
                    .filter(nanos -> nanos != Packet.NONE)
                    .map(nanos -> nanos / 1000)
                    .summaryStatistics();
            Stretch piece = new Stretch(start, reader.next().offset(), times.getMin(), times.getMax());
            int last = stretches.size() - 1;
            if (last >= 0
                    && piece.start().offset() / stretchBytes
                            == stretches.get(last).start().offset() / stretchBytes) {
                stretches.set(last, stretches.get(last).through(piece));
            } else {
                stretches.add(piece);
            }
            start = reader.next();
        }
        return new CaptureIndex(stretches);
    }

    public static CaptureIndex parse(String text) {
        List<Stretch> stretches = new ArrayList<>();
        Boundary start = CaptureFormat.PCAP.start();
        for (String line : text.lines().toList()) {
            String[] fields = line.split(" ", -1);
            Framing framing = fields.length > 3 ? FramingText.parse(fields[3]) : start.framing();
            long end = Long.parseLong(fields[0]);
            stretches.add(new Stretch(
                    new Boundary(start.offset(), framing), end, Long.parseLong(fields[1]), Long.parseLong(fields[2])));
            start = new Boundary(end, framing);
        }
        return new CaptureIndex(stretches);
    }

    /** The wanted stretches, with neighbours joined. */
    public List<Stretch> runs(Predicate<Stretch> wanted) {
        List<Stretch> runs = new ArrayList<>();
        for (Stretch stretch : stretches.stream().filter(wanted).toList()) {
            int last = runs.size() - 1;
            if (last >= 0 && runs.get(last).endOffset() == stretch.start().offset()) {
                runs.set(last, runs.get(last).through(stretch));
            } else {
                runs.add(stretch);
            }
        }
        return runs;
    }

    /** A line for each stretch: its end, its two times and, where that changes, its framing. */
    public String toText() {
        StringJoiner lines = new StringJoiner("\n");
        Framing previous = null;
        for (Stretch stretch : stretches) {
            Framing framing = stretch.start().framing();
            lines.add(stretch.endOffset() + " " + stretch.firstMicros() + " " + stretch.lastMicros()
                    + (framing.equals(previous) ? "" : " " + FramingText.of(framing)));
            previous = framing;
        }
        return lines.toString();
    }
}
