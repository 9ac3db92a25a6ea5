package dev.tracevault.query;

import dev.tracevault.filesystem.Places;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.view.MissingRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers SQL about a vault in this process, as {@code tracevault sql} does. It runs one query at a time, on every core,
 * and is not thread-safe.
 *
 * <p>Wrong SQL, a missing key and an altered file are each an {@link IOException}, whose message says which.
 *
 * <pre>{@code
 * try (VaultReader vault = VaultReader.open("vault");
 *         VaultReader.Rows rows = vault.query("SELECT src_ip, sum(bytes) FROM flows GROUP BY 1")) {
 *     while (rows.next()) {
 *         System.out.println(rows.value(0) + " " + rows.value(1));
 *     }
 * }
 * }</pre>
 */
public final class VaultReader implements AutoCloseable {
    private final EmbeddedEngine engine;
    private @Nullable Rows current;
    private boolean allowsPartialAnswers;

    private VaultReader(EmbeddedEngine engine) {
        this.engine = engine;
    }

    /**
     * Opens a folder, or an {@code hdfs://} or {@code s3a://} URI, with the keystore that the command would use,
     * which must have no passphrase.
     */
    public static VaultReader open(String location) throws IOException {
        return open(location, checked(() -> Keystore.defaultPath(System.getenv())));
    }

    /**
     * Opens a vault with the given keystore, which must have no passphrase. Keys in a KMS are fetched when a query
     * needs them.
     */
    public static VaultReader open(String location, Path keystore) throws IOException {
        return checked(() -> new VaultReader(EmbeddedEngine.open(
                Vault.open(Places.of(location), Keystore.at(keystore)),
                Runtime.getRuntime().availableProcessors())));
    }

    /** The names of the tables that a query can use now. */
    public List<String> tableNames() throws IOException {
        return checked(() -> engine.tables().stream().map(Table::name).toList());
    }

    /**
     * Lets later queries answer without the rows that a damaged vault lacks; {@link Rows#notes} then says which.
     * Otherwise such a query fails after its last row.
     */
    public void allowPartialAnswers() {
        allowsPartialAnswers = true;
    }

    /** Starts a query on the vault's newest commit, and closes the previous query's rows. */
    public Rows query(String sql) throws IOException {
        closeCurrent();
        Rows rows = new Rows(checked(() -> engine.query(sql, TimeRange.ALL)), allowsPartialAnswers);
        current = rows;
        return rows;
    }

    @Override
    public void close() {
        closeCurrent();
        engine.close();
    }

    private void closeCurrent() {
        if (current != null) {
            current.close();
        }
    }

    private static <T> T checked(Supplier<T> step) throws IOException {
        try {
            return step.get();
        } catch (TracevaultException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** A query's rows, streamed. */
    public static final class Rows implements AutoCloseable {
        private final QueryResult result;
        private final boolean mayBePartial;
        private boolean onRow;
        private boolean closed;

        private Rows(QueryResult result, boolean mayBePartial) {
            this.mayBePartial = mayBePartial;
            this.result = result;
        }

        public List<String> columnNames() {
            return result.columnNames();
        }

        /** Moves to the next row, if there is one. */
        public boolean next() throws IOException {
            if (closed) {
                throw new IllegalStateException("these rows have been closed");
            }
            onRow = false;
            onRow = checked(result::next);
            if (!onRow && !mayBePartial && MissingRows.isPartial(notes())) {
                throw new IOException(String.join("\n", notes()));
            }
            return onRow;
        }

        /** The reasons why the answer is partial or approximate, if it is. Ask after the last row. */
        public List<String> notes() {
            return result.notes();
        }

        /**
         * The current row's value in a column, counted from 0: null, or a Boolean, Long, BigInteger, BigDecimal, Double,
         * String, Instant or LocalDate. A value of any other SQL type comes as its text.
         */
        public @Nullable Object value(int column) {
            if (!onRow) {
                throw new IllegalStateException("there is no current row");
            }
            return result.value(Objects.checkIndex(column, result.columns().size()));
        }

        @Override
        public void close() {
            onRow = false;
            if (!closed) {
                closed = true;
                result.close();
            }
        }
    }
}
