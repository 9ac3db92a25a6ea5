package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.logs.attempt.Attempt;
import dev.tracevault.logs.attempt.StoredLogin;
import dev.tracevault.logs.message.Event;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.logs.time.YearSurvey;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.text.LineBlocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads logs, one after another, as one stream of lines.
 *
 * <p>Lines are parsed and rows written on every thread. Only the step between them, which relates each line to those
 * before it, is done in order; so the rows do not depend on the number of threads.
 */
public final class LogReader {
    public static final int DEFAULT_BLOCK_BYTES = 256 << 10;

    /** How far into a file its first entry may be. */
    private static final int MAX_LEADING_LINES = 100;

    private final Relay relay;
    private final int blockBytes;
    private final AttemptWriter writer;
    private final LoginDecoder decoder;
    private boolean replaying;

    public LogReader(Executor executor, int threads, int blockBytes, Supplier<RowSink> sinks) {
        this.relay = new Relay(executor, threads);
        this.blockBytes = blockBytes;
        this.writer = new AttemptWriter(sinks);
        this.decoder = new LoginDecoder(this::write);
    }

    /** The first entry in an input's first bytes, if it is a log. */
    public static Optional<Entry> firstEntry(byte[] head) {
        String text = new String(head, UTF_8);
        if (text.indexOf('\n') < 0 && text.strip().indexOf('\r') >= 0) {
            return Optional.empty(); // With only CR for line ends, it would be misread as one line.
        }
        List<Entry> entries = Stream.of(text.split("\n", -1))
                .filter(line -> !line.isBlank())
                .limit(MAX_LEADING_LINES)
                .flatMap(line -> Stream.ofNullable(new LineParser().parse(line).entry()))
                .toList();
        // Much text starts with a time, so only a journal's entries may all lack a program.
        return entries.stream()
                .filter(entry -> !entry.program().isEmpty())
                .findFirst()
                .or(() -> entries.stream().findFirst().filter(any -> text.startsWith("{")));
    }

    /** The sessions in a log's first bytes that come before any login of their host and service. */
    public static List<Entry> leadingSessions(byte[] head) {
        Set<List<String>> withLogins = new HashSet<>();
        List<Entry> sessions = new ArrayList<>();
        for (Line line : new LineParser().lines(new String(head, UTF_8) + "\n")) {
            Entry entry = line.entry();
            if (entry != null && line.meaning() instanceof Event event) {
                List<String> service = List.of(entry.host(), event.login().service());
                if (event.kind() == Event.Kind.SUCCESS) {
                    withLogins.add(service);
                } else if (event.kind() == Event.Kind.SESSION && !withLogins.contains(service)) {
                    sessions.add(entry);
                }
            }
        }
        return sessions;
    }

    /** Looks through a log's times. Damage is left for {@link #read} to report. */
    public static YearSurvey survey(Content content) {
        YearSurvey survey = new YearSurvey();
        Consumer<Entry> add = entry -> survey.add(entry.host(), entry.stamp());
        LineBlocks blocks = new LineBlocks(content, DEFAULT_BLOCK_BYTES, LineParser.MAX_CHARACTERS);
        blocks.readUpTo(
                Long.MAX_VALUE, block -> new LineParser().hourlyEntries(block).forEach(add));
        new LineParser().hourlyEntries(blocks.unfinished() + "\n").forEach(add);
        return survey;
    }

    /** Call it before reading a log that may begin with the sessions of these logins. */
    public void expectSessions(List<StoredLogin> logins) {
        logins.forEach(decoder::expectSession);
    }

    /** Reads the lines after the source's start offset. Some of their rows may be held back until {@link #finish}. */
    public void read(Source source, Content content, LogClock clock) {
        LineBlocks blocks = new LineBlocks(content, blockBytes, LineParser.MAX_CHARACTERS);
        NewLines lines =
                new NewLines(decoder, source, clock, source.startOffset() > 0 ? replay(blocks, source, clock) : null);
        decode(blocks, Long.MAX_VALUE, lines);
        IOException failure = blocks.failure();
        if (failure != null) {
            source.end(
                    Math.max(blocks.linesEnd(), source.startOffset()),
                    "at offset " + blocks.linesEnd() + ", " + failure.getMessage());
        } else {
            if (!blocks.unfinished().isEmpty()) {
                lines.accept(new LineParser().parseUnfinished(blocks.unfinished()));
            }
            source.end(blocks.position(), null);
        }
        lines.finish();
    }

    /** Ends the stream, and returns once every row has been written. */
    public void finish() {
        decoder.flush();
        writer.take().run();
    }

    /**
     * Goes through the lines that are in the vault as their ingest did, but writes nothing. That restores the year, and
     * which attempts are counted already. Returns the last line if it was unfinished.
     */
    private @Nullable Line replay(LineBlocks blocks, Source source, LogClock clock) {
        decoder.flush();
        replaying = true;
        Source uncounted = new Source(source.id(), 0);
        decode(blocks, source.startOffset(), line -> decoder.accept(line, uncounted, clock));
        Line unfinished = blocks.unfinished().isEmpty() ? null : new LineParser().parseUnfinished(blocks.unfinished());
        if (unfinished != null) {
            decoder.accept(unfinished, uncounted, clock);
        }
        decoder.flush();
        replaying = false;
        return unfinished;
    }

    private void decode(LineBlocks blocks, long endOffset, Consumer<Line> inOrder) {
        blocks.readUpTo(
                endOffset,
                block -> relay.add(() -> new LineParser().lines(block), lines -> {
                    lines.forEach(inOrder);
                    return writer.take();
                }));
        relay.await();
    }

    private void write(Attempt attempt) {
        if (!replaying) {
            writer.add(attempt);
        }
    }
}
