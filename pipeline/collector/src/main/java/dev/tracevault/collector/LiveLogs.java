package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.clock.LineTimes;
import dev.tracevault.collector.clock.SenderClocks;
import dev.tracevault.collector.clock.TimestampKind;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CommittedLine;
import dev.tracevault.collector.spool.SpoolRecord.FileHeading;
import dev.tracevault.collector.spool.SpoolRecord.FileStart;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.collector.spool.SpoolRecord.FollowedYear;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.logs.LineParser;
import dev.tracevault.logs.LogDecoder;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.logs.NetworkMessageParser;
import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes syslog messages and the lines of followed files. One event may write lines on both sides of a roll, so the
 * latest lines that affect later ones are saved. After a restart they are decoded again, and their rows discarded.
 */
final class LiveLogs implements LiveDecoder {

    private static final long REMEMBERED_NANOS = TimeUnit.MINUTES.toNanos(15);
    private static final int MAX_REMEMBERED_BYTES = 4 << 20;

    /**
     * A decoder keeps the last lines of every host that it has seen. To limit that memory, it is replaced after about
     * this much input.
     */
    private static final int MAX_DECODED_BYTES = 48 << 20;

    private static final int LINE_OVERHEAD_BYTES = 256;

    private final LineTimes times;
    private final SenderClocks clocks;
    private final @Nullable LiveEvidence evidence;
    private final SwitchedSink sink = new SwitchedSink();

    private final LogFormats formats;
    private final LineParser parser;
    private final NetworkMessageParser messages;
    private final FollowedHeadings headings;
    private final Deque<CommittedLine> remembered = new ArrayDeque<>();
    private final Map<String, FollowRecord> positions = new TreeMap<>();
    private LogDecoder decoder;
    private RowSink target = RowSink.DISCARDING;
    private int decodedBytes;
    private int rememberedBytes;

    /** Which of a followed log's files the next lines are from. */
    private int slot;

    private @Nullable Roll roll;
    private @Nullable FollowedSources followed;
    private @Nullable Source syslog;

    LiveLogs(DecodingOptions options, SenderClocks clocks, @Nullable LiveEvidence evidence) {
        this.formats = options.logFormats();
        this.parser = new LineParser(formats);
        this.messages = new NetworkMessageParser(formats);
        this.headings = new FollowedHeadings(formats);
        this.decoder = newDecoder();
        this.times = new LineTimes(options);
        this.clocks = clocks;
        this.evidence = evidence;
    }

    void recallZones(IngestCommit commit) {
        times.recall(commit);
    }

    @Override
    public void restore(SpoolRecord record) {
        if (record instanceof FileHeading heading) {
            headings.restore(heading);
        } else if (record instanceof FollowRecord position) {
            positions.put(position.key(), position);
        } else if (record instanceof FollowedYear year) {
            times.restore(year);
        } else if (record instanceof CommittedLine line) {
            recall(line);
        }
    }

    @Override
    public void begin(Roll next) {
        decoder.flush();
        target = next.newSink();
        sink.switchTo(target);
        roll = next;
        followed = new FollowedSources(next);
        syslog = null;
    }

    void accept(SyslogMessage message) {
        syslog = sourceOf(message);
        acceptLine(message, parse(message), syslog);
    }

    void accept(FollowRecord record) {
        if (record instanceof FileStart start) {
            slot = start.slot();
        }
        if (!(record instanceof FollowedLines lines)) {
            positions.put(record.key(), record);
            return;
        }
        positions.put(lines.key(), lines.with(ByteBuffer.allocate(0)));
        if (lines.bytes().hasRemaining()) {
            Source source = requireNonNull(followed).add(lines);
            boolean isNewFile = FollowedSources.startOf(lines) == 0;
            if (isNewFile) {
                decoder.beginLog();
            }
            LineParser ofFile = isNewFile ? new LineParser(formats) : headings.resume(lines.file(), slot);
            Stream.of(lines.text().split("\n"))
                    .forEach(line -> acceptLine(
                            lines.with(ByteBuffer.wrap(line.getBytes(UTF_8))),
                            ofFile.parse(line, lines.micros()),
                            source));
            headings.keep(lines.file(), slot, ofFile);
        }
    }

    /** Takes a line that {@link SenderClocks} has released. */
    void decodeHeld(Received record, long claimedMicros, long offsetMicros) {
        decode(record, parse(record), sourceOf(record), claimedMicros, offsetMicros);
    }

    @Override
    public Stream<SpoolRecord> end(long nowMicros, boolean isLast) throws IOException {
        decoder.flush();
        sink.switchTo(RowSink.DISCARDING);
        if (evidence != null && syslog != null) {
            evidence.keepDatagrams(requireNonNull(roll), syslog, SyslogMessage.class);
        }
        return Stream.<Stream<? extends SpoolRecord>>of(
                        remembered.stream(), positions.values().stream(), times.state(), headings.state())
                .flatMap(part -> part);
    }

    private LogDecoder newDecoder() {
        return new LogDecoder(formats, rows -> rows.writeTo(sink));
    }

    private void renewDecoder() {
        decoder.flush();
        sink.switchTo(RowSink.DISCARDING);
        decoder = newDecoder();
        List<CommittedLine> latest = List.copyOf(remembered);
        remembered.clear();
        rememberedBytes = 0;
        decodedBytes = 0;
        times.forgetHosts();
        latest.forEach(this::recall);
        decoder.flush();
        sink.switchTo(target);
    }

    private Source sourceOf(Received record) {
        if (record instanceof FollowedLines line) {
            FollowedLines latest = (FollowedLines) positions.getOrDefault(line.key(), line);
            return requireNonNull(followed).latest(line.file(), latest.endOffset());
        }
        return requireNonNull(roll).source(SyslogMessage.INPUT, "collected-syslog");
    }

    private Line parse(Received record) {
        IpAddress sender = record.from();
        return sender == null
                ? parser.parse(record.text(), record.micros())
                : messages.parse(record.text(), sender, record.micros());
    }

    private void acceptLine(Received record, Line line, Source source) {
        if (line.meaning() instanceof Meaning.Dated dated && !line.isSyslog()) {
            // A record is often logged long after its time, so that time says nothing of the sender's clock.
            decode(record, line, source, dated.firstMicros(), 0);
            return;
        }
        Entry entry = line.entry();
        long claimedMicros = entry == null ? LogClock.NO_SUCH_TIME : times.next(record, entry, source);
        TimestampKind timestampKind = entry == null ? null : times.kindOf(entry.stamp(), record.from());
        boolean hasArrivalTime = claimedMicros == record.micros();
        long offsetMicros = 0;
        if (entry != null && timestampKind != null && claimedMicros != LogClock.NO_SUCH_TIME && !hasArrivalTime) {
            offsetMicros = clocks.offsetOf(record, timestampKind, times.deviceOf(record, entry, source), claimedMicros);
        }
        if (offsetMicros != SenderClocks.HELD) {
            decode(record, line, source, claimedMicros, offsetMicros);
        }
    }

    /** Reads a remembered line again. */
    private void recall(CommittedLine record) {
        Line line = parse(record);
        Entry entry = line.entry();

        if (entry != null) {
            decode(
                    record,
                    line,
                    new Source(0, 0),
                    record.correctedMicros().orElseGet(() -> times.nearArrival(entry, record.micros())),
                    0);
        }
    }

    private void decode(Received record, Line line, Source source, long claimedMicros, long offsetMicros) {
        if (decodedBytes > MAX_DECODED_BYTES) {
            renewDecoder();
        }
        decodedBytes += record.bytes().remaining() + LINE_OVERHEAD_BYTES;
        source.countRecords(1);
        source.noteClockOffset(line.meaning() instanceof Meaning.Dated ? 0 : offsetMicros);
        decoder.accept(line, source, claimedMicros, offsetMicros);
        if (line.meaning().affectsLaterLines()) {
            remember(new CommittedLine(
                    record.nanos(),
                    record.from(),
                    OptionalLong.of(claimedMicros - offsetMicros),
                    ByteBuffer.wrap(record.text().getBytes(UTF_8))));
        }
    }

    private void remember(CommittedLine line) {
        remembered.add(line);
        rememberedBytes += line.bytes().remaining();
        while (rememberedBytes > MAX_REMEMBERED_BYTES
                || line.nanos() - remembered.element().nanos() > REMEMBERED_NANOS) {
            rememberedBytes -= remembered.remove().bytes().remaining();
        }
    }
}
