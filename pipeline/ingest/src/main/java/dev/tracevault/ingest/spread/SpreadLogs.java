package dev.tracevault.ingest.spread;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.InputFamily;
import dev.tracevault.ingest.LocalTimes;
import dev.tracevault.ingest.LogOverlaps;
import dev.tracevault.ingest.LogYears;
import dev.tracevault.ingest.Recognised;
import dev.tracevault.ingest.StoredLogins;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.logs.HostShares;
import dev.tracevault.logs.LogReader;
import dev.tracevault.logs.attempt.StoredLogin;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.logs.time.YearSurvey;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Auth logs on a cluster: split by block, and shuffled by host. The driver works out their years from a survey. */
public final class SpreadLogs implements InputFamily.Decoder {
    private record Surveyor(int shares, String firstHost, long startOffset)
            implements Spread.Surveyor<HostShares.Survey> {
        @Override
        public HostShares.Survey survey(Content content, Piece piece) throws IOException {
            Content lines = LogShuffle.linesOf(content, piece);
            return new HostShares(lines, shares, firstHost)
                    .survey(startOffset - (lines instanceof Slice slice ? slice.from() : 0));
        }
    }

    private final Spread spread;
    private final LocalTimes stated;
    private final LogYears years;
    private final LogOverlaps overlaps = new LogOverlaps();
    private final Map<Input, Spread.Surveyed<HostShares.Survey>> surveyed;
    private final List<Source> sources = new ArrayList<>();
    private final List<LogShuffle.Log> logs = new ArrayList<>();
    private final List<LogShuffle.Share> shares = new ArrayList<>();
    private @Nullable Vault vault;

    public SpreadLogs(Spread spread, List<Recognised> inputs) {
        this.spread = spread;
        this.stated = spread.options.localTimes();
        this.years = new LogYears(stated.year());
        this.surveyed = spread.surveyAll(inputs, any -> true, input -> surveyor(input, 0));
    }

    @Override
    public void recall(Vault vault, List<DataFile> sourceFiles) {
        this.vault = vault;
        overlaps.recall(vault, sourceFiles);
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        Spread.Surveyed<HostShares.Survey> first = requireNonNull(surveyed.get(input.input()));
        Surveyor surveyor = surveyor(input, source.startOffset());
        List<HostShares.Survey> surveys =
                source.startOffset() == 0 ? first.surveys() : spread.survey(first.pieces(), surveyor);
        LogClock clock = windClock(
                input.input(),
                source,
                surveys.stream().flatMap(survey -> survey.landmarks().stream()).toList());
        first.pieces().forEach(piece -> shares.add(new LogShuffle.Share(shares.size(), logs.size(), piece)));
        List<Long> oldBytes = IntStream.range(0, surveyor.shares())
                .mapToObj(share -> surveys.stream()
                        .mapToLong(survey -> survey.oldBytes().get(share))
                        .sum())
                .toList();
        int firstYear = clock.firstYear().orElse(0);
        List<StoredLogin> storedLogins = StoredLogins.before(
                input.input(), new LogClock(stated.zoneOrUtc(), stamp -> firstYear), requireNonNull(vault));
        logs.add(new LogShuffle.Log(
                source.id(), surveyor.firstHost(), oldBytes, firstYear, clock.firstDays(), storedLogins));
        source.expectRecords(
                surveys.stream().mapToLong(HostShares.Survey::newLines).sum());
        source.end(
                Math.max(
                        source.startOffset(),
                        surveys.stream().mapToLong(HostShares.Survey::endOffset).sum()),
                surveys.get(surveys.size() - 1).damage());
        sources.add(source);
    }

    @Override
    public void finish() {
        spread.adopt(
                new LogShuffle(logs, stated.zoneOrUtc(), overlaps, spread.tasks.reducers())
                        .run(spread.tasks, spread.kit, shares),
                sources);
    }

    private LogClock windClock(Input input, Source source, List<Entry> landmarks) {
        YearSurvey survey = new YearSurvey();
        landmarks.forEach(entry -> survey.add(entry.host(), entry.stamp()));
        Source dated = new Source(source.id(), 0);
        LogClock clock = new LogClock(
                stated.zoneOrUtc(), stamp -> years.firstYear(stamp, input, () -> survey), dated::includeTime);
        landmarks.forEach(entry -> clock.micros(entry.host(), entry.stamp()));
        years.explain(clock, stated, input, dated);
        dated.hints().forEach(source::hint);
        return clock;
    }

    private Surveyor surveyor(Recognised input, long startOffset) {
        try {
            return new Surveyor(
                    spread.tasks.reducers(),
                    LogReader.firstEntry(input.input().head()).map(Entry::host).orElse(""),
                    startOffset);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
