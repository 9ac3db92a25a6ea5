package dev.tracevault.ingest.internal;

import static java.util.Objects.requireNonNull;

import dev.tracevault.authlog.internal.LineOrder;
import dev.tracevault.authlog.internal.LogReader;
import dev.tracevault.authlog.internal.syslog.Entry;
import dev.tracevault.authlog.internal.syslog.Stamp;
import dev.tracevault.authlog.internal.time.LogClock;
import dev.tracevault.authlog.internal.time.YearSurvey;
import dev.tracevault.ingest.internal.input.Input;
import dev.tracevault.ingest.internal.input.ReadAhead;
import dev.tracevault.ingest.internal.spread.Spread;
import dev.tracevault.ingest.internal.spread.SpreadLogs;
import dev.tracevault.model.internal.Content;
import dev.tracevault.model.internal.RowSink;
import dev.tracevault.model.internal.Source;
import dev.tracevault.vault.internal.DataFile;
import dev.tracevault.vault.internal.Vault;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Syslog files and {@code journalctl} output, read for their login attempts. */
record AuthFamily(IngestOptions options) implements InputFamily {
    static final String KIND = "syslog";

    @Override
    public Optional<Recognised> recognise(Input input) throws IOException {
        Optional<Entry> first = LogReader.firstEntry(input.head());
        if (first.isEmpty()) {
            return Optional.empty();
        }
        if (LineOrder.isNewestFirst(input.head())) {
            throw new IOException(
                    "its lines are newest first, so the lines of one attempt would each count; pipe it through tac");
        }
        // Going by the file's date even if the user gave a year keeps rotated logs in order across New Year.
        LocalDate written = LogYears.written(input);
        LogClock clock = new LogClock(ZoneOffset.UTC, stamp -> new YearSurvey().firstYear(stamp, written));
        return Optional.of(new Recognised(
                input, this, KIND, Math.max(0, clock.micros("", first.get().stamp()))));
    }

    @Override
    public Decoder newDecoder(Spread spread, List<Recognised> inputs) {
        return new SpreadLogs(spread, inputs);
    }

    @Override
    public Decoder newDecoder(Supplier<RowSink> sinks, Executor workers) {
        LogReader reader = new LogReader(workers, options.threads(), LogReader.DEFAULT_BLOCK_BYTES, sinks);
        LocalTimes stated = options.localTimes();
        LogYears years = new LogYears(stated.year());
        LogOverlaps overlaps = new LogOverlaps();
        return new Decoder() {
            private @Nullable Vault vault;

            @Override
            public void recall(Vault vault, List<DataFile> sourceFiles) {
                this.vault = vault;
                overlaps.recall(vault, sourceFiles);
            }

            @Override
            public void read(Recognised recognised, Source source, Content content) {
                Input input = recognised.input();
                ReadAhead ahead = new ReadAhead(content, input.isRepeatable() ? 0 : LogYears.PIPE_SURVEY_BYTES);
                // Finding the year reads the log, so the two clocks share one answer.
                Map<Input, Integer> year = new HashMap<>();
                ToIntFunction<Stamp> firstYear =
                        first -> year.computeIfAbsent(input, log -> years.firstYear(first, log, ahead.start()));
                reader.expectSessions(
                        StoredLogins.before(input, new LogClock(stated.zoneOrUtc(), firstYear), requireNonNull(vault)));
                LogClock clock = new LogClock(stated.zoneOrUtc(), firstYear, overlaps.watching(source));
                reader.read(source, ahead, clock);
                years.explain(clock, stated, input, source);
            }

            @Override
            public void finish() {
                reader.finish();
            }
        };
    }
}
