package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.ReadAhead;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.ingest.spread.SpreadLogs;
import dev.tracevault.logs.LineOrder;
import dev.tracevault.logs.LogReader;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Stamp;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.logs.time.YearSurvey;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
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
