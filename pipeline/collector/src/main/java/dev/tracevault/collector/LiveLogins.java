package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.spool.Received;
import dev.tracevault.ingest.LocalTimes;
import dev.tracevault.logs.Line;
import dev.tracevault.logs.LineParser;
import dev.tracevault.logs.LoginDecoder;
import dev.tracevault.logs.MessageParser;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Auth;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Syslog messages, and the lines of followed files. One attempt may write lines on both sides of a roll, so the latest
 * login lines are saved, and read again without effect after a restart.
 */
final class LiveLogins implements LiveDecoder {
    static final String INPUT = "syslog";

    private static final long REMEMBERED_NANOS = TimeUnit.MINUTES.toNanos(15);
    private static final int MAX_REMEMBERED_BYTES = 4 << 20;

    /** A decoder keeps lines of every host that it has heard of, so after about this much it gives way to a new one. */
    private static final int MAX_DECODED_BYTES = 48 << 20;

    private static final int LINE_OVERHEAD_BYTES = 256;

    /** As the {@code number} of a remembered line, says that its {@code extra} is its corrected time. */
    private static final long HAS_TIME = -1;

    private final LineTimes times;
    private final SenderClocks clocks;
    private final @Nullable LiveEvidence evidence;
    private final SwitchedSink sink = new SwitchedSink();
    private final RowWriter rows = sink.writer(Auth.TABLE);

    private final LineParser parser = new LineParser();
    private final MessageParser messages = new MessageParser();
    private final Deque<Received> remembered = new ArrayDeque<>();
    private final Map<String, Received> positions = new TreeMap<>();
    private LoginDecoder decoder = newDecoder();
    private RowSink target = RowSink.DISCARDING;
    private int decodedBytes;
    private int rememberedBytes;
    private @Nullable Roll roll;
    private @Nullable Source syslog;

    LiveLogins(LocalTimes stated, SenderClocks clocks, @Nullable LiveEvidence evidence) {
        this.times = new LineTimes(stated);
        this.clocks = clocks;
        this.evidence = evidence;
    }

    @Override
    public void restore(Received record) {
        switch (record.kind()) {
            case LINES -> positions.put(record.name(), record);
            case FOLLOWED_YEAR -> times.restore(record);
            default -> recall(record);
        }
    }

    @Override
    public void begin(Roll next) {
        decoder.flush();
        target = next.newSink();
        sink.switchTo(target);
        roll = next;
        syslog = null;
    }

    @Override
    public void accept(Received record) {
        if (record.kind() == Received.Kind.SYSLOG) {
            syslog = sourceOf(record);
            acceptLine(record, syslog);
            return;
        }
        positions.put(record.name(), record.as(Received.Kind.LINES, ByteBuffer.allocate(0)));
        if (record.bytes().hasRemaining()) {
            Source source = sourceOf(record);
            Stream.of(record.text().split("\n"))
                    .forEach(line ->
                            acceptLine(record.as(record.kind(), ByteBuffer.wrap(line.getBytes(UTF_8))), source));
        }
    }

    /** Takes a line that {@link SenderClocks} has released. */
    void decodeHeld(Received record, long offsetMicros) {
        decode(record, parse(record), sourceOf(record), record.extra(), offsetMicros);
    }

    @Override
    public Stream<Received> end(long nowMicros, boolean isLast) throws IOException {
        decoder.flush();
        sink.switchTo(RowSink.DISCARDING);
        if (evidence != null && syslog != null) {
            evidence.keepDatagrams(requireNonNull(roll), syslog, Received.Kind.SYSLOG);
        }
        return Stream.of(remembered.stream(), positions.values().stream(), times.state())
                .flatMap(part -> part);
    }

    private LoginDecoder newDecoder() {
        return new LoginDecoder(attempt -> attempt.writeTo(rows));
    }

    private void renewDecoder() {
        decoder.flush();
        sink.switchTo(RowSink.DISCARDING);
        decoder = newDecoder();
        List<Received> latest = List.copyOf(remembered);
        remembered.clear();
        rememberedBytes = 0;
        decodedBytes = 0;
        times.forgetHosts();
        latest.forEach(this::recall);
        decoder.flush();
        sink.switchTo(target);
    }

    private Source sourceOf(Received record) {
        return record.kind() == Received.Kind.SYSLOG
                ? requireNonNull(roll).source(INPUT, "collected-syslog")
                : requireNonNull(roll).source(record.name(), "followed-syslog");
    }

    private Line parse(Received record) {
        IpAddress sender = record.from();
        return sender == null
                ? parser.parse(record.text(), record.micros())
                : messages.parse(record.text(), sender, record.micros());
    }

    private void acceptLine(Received record, Source source) {
        Line line = parse(record);
        Entry entry = line.entry();
        long claimedMicros = entry == null ? LogClock.NO_SUCH_TIME : times.next(record, entry);
        Stamping stamping = entry == null ? null : times.stampingOf(entry.stamp(), record.from());
        boolean hasArrivalTime = claimedMicros == record.micros();
        long offsetMicros = 0;
        if (entry != null && stamping != null && claimedMicros != LogClock.NO_SUCH_TIME && !hasArrivalTime) {
            offsetMicros = clocks.offsetOf(record, stamping, entry.host().hashCode(), claimedMicros);
        }
        if (offsetMicros != SenderClocks.HELD) {
            decode(record, line, source, claimedMicros, offsetMicros);
        }
    }

    /** Reads a remembered line again. */
    private void recall(Received record) {
        Line line = parse(record);
        Entry entry = line.entry();
        // Release 0.1.0 saved no time with it.
        boolean hasTime = record.number() == HAS_TIME;
        if (entry != null) {
            decode(
                    record,
                    line,
                    new Source(0, 0),
                    hasTime ? record.extra() : times.nearArrival(entry, record.micros()),
                    0);
        }
    }

    private void decode(Received record, Line line, Source source, long claimedMicros, long offsetMicros) {
        if (decodedBytes > MAX_DECODED_BYTES) {
            renewDecoder();
        }
        decodedBytes += record.bytes().remaining() + LINE_OVERHEAD_BYTES;
        source.countRecords(1);
        decoder.accept(line, source, claimedMicros, offsetMicros);
        if (line.meaning().affectsLaterLines()) {
            remember(new Received(
                    Received.Kind.OLD_LINE,
                    record.nanos(),
                    record.from(),
                    "",
                    HAS_TIME,
                    claimedMicros - offsetMicros,
                    ByteBuffer.wrap(record.text().getBytes(UTF_8))));
        }
    }

    private void remember(Received line) {
        remembered.add(line);
        rememberedBytes += line.bytes().remaining();
        while (rememberedBytes > MAX_REMEMBERED_BYTES
                || line.nanos() - remembered.element().nanos() > REMEMBERED_NANOS) {
            rememberedBytes -= remembered.remove().bytes().remaining();
        }
    }
}
