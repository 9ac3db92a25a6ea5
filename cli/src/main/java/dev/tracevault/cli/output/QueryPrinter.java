package dev.tracevault.cli.output;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.vault.policy.ColumnPolicy;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Runs queries and writes their results. Closing it closes the engine. */
public final class QueryPrinter implements AutoCloseable {
    private final Console console;
    private final Engine engine;
    private final TimeRange range;
    private final Format format;
    private final Set<String> notes = new HashSet<>();
    private Runnable afterResult = () -> {};
    private volatile boolean isCancelled;

    public QueryPrinter(Console console, Engine engine, TimeRange range, Format format) {
        this.console = console;
        this.engine = engine;
        this.range = range;
        this.format = format;
    }

    public QueryPrinter followingEachResultWith(Runnable action) {
        afterResult = action;
        return this;
    }

    /** Returns the number of rows. */
    public long print(String sql, TableStyle style) throws IOException {
        return print(() -> engine.query(sql, range), style);
    }

    public long print(ReportQuery report, TableStyle style) throws IOException {
        return print(() -> report.run(engine), style);
    }

    private long print(Supplier<QueryResult> query, TableStyle style) throws IOException {
        isCancelled = false;
        return console.bytesOut().cancelOnClosedPipe(this::cancel, () -> write(query, style));
    }

    private long write(Supplier<QueryResult> query, TableStyle style) throws IOException {
        try (ProgressMeter meter = ProgressMeter.ofFraction(console, "Querying", engine::progress);
                QueryResult result = query.get()) {
            boolean hasRow = result.next();
            // Remove the progress bar before writing, or it would mix with the rows.
            meter.close();
            List<ResultColumn> columns = result.columns();
            if (columns.isEmpty()) {
                return 0;
            }
            style.chart()
                    .filter(chart -> !ResultColumn.names(columns).contains(chart.column()))
                    .ifPresent(chart -> console.tell(
                            "Warning: the report asks for a chart of " + chart.column() + ", but has no such column."));
            ResultWriter writer = format.open(console, columns, style);
            long rows = 0;
            for (; hasRow; hasRow = result.next()) {
                if (isCancelled) {
                    throw new TracevaultException("the query was cancelled");
                }
                writer.row(result.values());
                rows++;
            }
            writer.finish();
            console.out().flush();
            if (result.isTruncated()) {
                console.tell("Only the first " + Units.count(rows, "row") + (rows == 1 ? " is" : " are")
                        + " shown; raise --limit for more.");
            }
            result.notes().forEach(console::tell);
            notes.addAll(result.notes());
            afterResult.run();
            return rows;
        } catch (KeyUnavailableException e) {
            throw e.isWithheld()
                    ? new TracevaultException(
                            e.getMessage() + "\nWith --mask-missing, its columns show their masks instead.", e)
                    : e;
        }
    }

    /** The notes of all the results so far. */
    public Set<String> notes() {
        return notes;
    }

    public ColumnPolicy policy() {
        return engine.policy();
    }

    public List<Table> tables() {
        return engine.tables();
    }

    /** Stops the running query, from another thread. */
    public void cancel() {
        isCancelled = true;
        engine.cancel();
    }

    @Override
    public void close() {
        engine.close();
    }
}
