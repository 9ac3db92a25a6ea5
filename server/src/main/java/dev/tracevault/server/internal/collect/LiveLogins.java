package dev.tracevault.server.internal.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.authlog.internal.Line;
import dev.tracevault.authlog.internal.LineParser;
import dev.tracevault.authlog.internal.LoginDecoder;
import dev.tracevault.authlog.internal.syslog.Stamp;
import dev.tracevault.authlog.internal.time.LogClock;
import dev.tracevault.model.internal.RowSink;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.Source;
import dev.tracevault.model.internal.tables.Auth;
import dev.tracevault.server.internal.spool.Received;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneId;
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

    private final ZoneId zone;
    private final @Nullable LiveEvidence evidence;
    private final SwitchedSink sink = new SwitchedSink();
    private final RowWriter rows = sink.writer(Auth.TABLE);

    private final LineParser parser = new LineParser();
    private final Deque<Received> remembered = new ArrayDeque<>();
    private final Map<String, Received> positions = new TreeMap<>();
    private LoginDecoder decoder = newDecoder();
    private RowSink target = RowSink.DISCARDING;
    private int decodedBytes;
    private int rememberedBytes;
    private @Nullable Roll roll;
    private @Nullable Source syslog;

    LiveLogins(ZoneId zone, @Nullable LiveEvidence evidence) {
        this.zone = zone;
        this.evidence = evidence;
    }

    @Override
    public void restore(Received record) {
        if (record.kind() == Received.Kind.LINES) {
            positions.put(record.name(), record);
        } else {
            decode(record, record.text(), new Source(0, 0));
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
        Roll current = requireNonNull(roll);
        if (record.kind() == Received.Kind.SYSLOG) {
            syslog = current.source(INPUT, "collected-syslog");
            decode(record, record.text(), syslog);
            return;
        }
        positions.put(record.name(), record.as(Received.Kind.LINES, ByteBuffer.allocate(0)));
        if (record.bytes().hasRemaining()) {
            Source source = current.source(record.name(), "followed-syslog");
            Stream.of(record.text().split("\n")).forEach(line -> decode(record, line, source));
        }
    }

    @Override
    public Stream<Received> end(long nowMicros, boolean isLast) throws IOException {
        decoder.flush();
        sink.switchTo(RowSink.DISCARDING);
        if (evidence != null && syslog != null) {
            evidence.keepDatagrams(requireNonNull(roll), syslog, Received.Kind.SYSLOG);
        }
        return Stream.concat(remembered.stream(), positions.values().stream());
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
        latest.forEach(this::restore);
        decoder.flush();
        sink.switchTo(target);
    }

    private void decode(Received record, String text, Source source) {
        if (decodedBytes > MAX_DECODED_BYTES) {
            renewDecoder();
        }
        decodedBytes += text.length() + LINE_OVERHEAD_BYTES;
        Line line = parser.parse(text, record.micros());
        source.countRecords(1);
        decoder.accept(line, source, new LogClock(zone, stamp -> nearestYear(stamp, record.micros())));
        if (line.meaning().affectsLaterLines()) {
            remember(record.as(Received.Kind.OLD_LINE, ByteBuffer.wrap(text.getBytes(UTF_8))));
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

    /** A line is at most a few days ahead of our clock, but a followed file may begin long ago. */
    private static int nearestYear(Stamp stamp, long receivedMicros) {
        LocalDate latest = LocalDate.ofEpochDay(TimeUnit.MICROSECONDS.toDays(receivedMicros))
                .plusDays(7);
        return stamp.dateIn(latest.getYear()).isAfter(latest) ? latest.getYear() - 1 : latest.getYear();
    }
}
