package dev.tracevault.query.internal.duckdb;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Table;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.query.internal.MicrosRange;
import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.vault.internal.DataFile;
import dev.tracevault.vault.internal.FileReader;
import dev.tracevault.vault.internal.Snapshot;
import dev.tracevault.vault.internal.Vault;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one query may read, how far it has got, and the first thing that went wrong. Safe for all threads. */
final class QueryScans implements AutoCloseable {
    private final Vault vault;
    private final TimeRange range;
    private final Map<Table, List<DataFile>> filesInRange = new LinkedHashMap<>();
    private final Set<FileReader> openReaders = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final LongAdder rowsToRead = new LongAdder();
    private final LongAdder rowsRead = new LongAdder();
    private volatile Predicate<DataFile> mayMatch = file -> true;

    /** The unit of parallel reading. */
    record Stripe(DataFile file, int number, MicrosRange wanted) {}

    QueryScans(Vault vault, Snapshot snapshot, TimeRange timeRange) {
        this.vault = vault;
        this.range = timeRange;
        for (Table table : snapshot.tables()) {
            filesInRange.put(table, range(table).select(snapshot.files(table)));
        }
    }

    MicrosRange range(Table table) {
        return MicrosRange.of(table, range);
    }

    Set<Table> tables() {
        return filesInRange.keySet();
    }

    Table table(String name) {
        return tables().stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new TracevaultException("the vault has no table " + name));
    }

    Map<Table, List<DataFile>> filesInRange() {
        return filesInRange;
    }

    /** From now on, scans leave out the files that fail this test. */
    void skipFiles(Predicate<DataFile> mayMatch) {
        this.mayMatch = mayMatch;
    }

    long rowCount(Table table) {
        return files(table).mapToLong(DataFile::rows).sum();
    }

    /** Begins a scan of some columns, and returns the stripes that it must read. */
    List<Stripe> begin(Table table, List<Column> columns) {
        vault.requireKeys(table, columns);
        rowsToRead.add(rowCount(table));
        return files(table)
                .flatMap(file ->
                        IntStream.range(0, file.stripes()).mapToObj(number -> new Stripe(file, number, range(table))))
                .toList();
    }

    /** Opens a stripe until it is given to {@link #release}, or the query ends. */
    FileReader open(Stripe stripe, List<Column> columns) {
        FileReader reader = vault.read(stripe.file(), columns, stripe.number());
        openReaders.add(reader);
        return reader;
    }

    void release(FileReader reader) {
        if (openReaders.remove(reader)) {
            reader.close();
        }
    }

    void countRead(int rows) {
        rowsRead.add(rows);
    }

    double progress() {
        long total = rowsToRead.sum();
        return total == 0 ? 0 : Math.min(1, (double) rowsRead.sum() / total);
    }

    /** Stops the query. The cause is kept here because DuckDB would pass on only its text, if that. */
    void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
    }

    void throwIfFailed() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
    }

    @Override
    public void close() {
        openReaders.forEach(this::release);
    }

    private Stream<DataFile> files(Table table) {
        return requireNonNull(filesInRange.get(table)).stream().filter(mayMatch);
    }
}
