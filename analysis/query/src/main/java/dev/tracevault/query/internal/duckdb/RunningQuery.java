package dev.tracevault.query.internal.duckdb;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.Explanation;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBResultSetMetaData;
import org.duckdb.StatementReturnType;
import org.jspecify.annotations.Nullable;

/** One query. It has its own connection and transaction, so that nothing it creates is left for the next query. */
final class RunningQuery implements QueryResult {
    private static final List<String> PLAN_COLUMNS = List.of("explain_key", "explain_value");

    private final DuckDBConnection connection;
    private final QueryScans scans;
    private final Interrupter interrupter;
    private @Nullable ResultRows rows;

    RunningQuery(DuckDBConnection connection, QueryScans scans) {
        this.connection = connection;
        this.scans = scans;
        this.interrupter = new Interrupter(connection);
    }

    QueryScans scans() {
        return scans;
    }

    /** With a file, the query's rows are written there as Parquet, and the result is their number. */
    void start(String sql, @Nullable Path parquetFile) {
        try {
            // Planning and running share a transaction, so that now() has the same value in both.
            connection.setAutoCommit(false);
            scans.pushDown(
                    PlanConditions.find(connection, Explanation.queryIn(sql).orElse(sql), scans));
            rows = new ResultRows(parquetFile == null ? execute(sql) : copy(sql, parquetFile));
        } catch (SQLException e) {
            throw explain(e);
        } finally {
            if (rows == null) {
                close();
            }
        }
    }

    /** This query's rows, or their {@link Explanation} if they are a plan. */
    QueryResult result(String sql) {
        return Explanation.queryIn(sql)
                .filter(query -> columnNames().equals(PLAN_COLUMNS))
                .<QueryResult>map(query -> Explanation.of(this, () -> describeScans(query)))
                .orElse(this);
    }

    void cancel() {
        scans.fail(new TracevaultException("the query was cancelled"));
        interrupter.start();
    }

    @Override
    public List<ResultColumn> columns() {
        return requireNonNull(rows).columns();
    }

    @Override
    public boolean next() {
        try {
            boolean found = requireNonNull(rows).next();
            scans.throwIfFailed();
            return found;
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    @Override
    public @Nullable Object value(int index) {
        try {
            return requireNonNull(rows).value(index);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    @Override
    public List<String> notes() {
        return scans.notes();
    }

    @Override
    public void close() {
        interrupter.close();
        try (scans) {
            connection.close();
        } catch (SQLException e) {
            throw SqlErrors.explain(e);
        }
    }

    private List<String> describeScans(String query) {
        try {
            return PlanScans.describe(connection, query, scans);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    private ResultSet execute(String sql) throws SQLException {
        try {
            return prepare(sql).executeQuery();
        } catch (SQLException e) {
            if (SqlErrors.lacksReason(e)) {
                scans.throwIfFailed();
                // executeQuery() has lost the error's message. Run the query again through query(), which keeps it.
                connection.rollback();
                prepare(sql).query().close();
            }
            throw e;
        }
    }

    private ResultSet copy(String sql, Path file) throws SQLException {
        String copy = ParquetCopy.statement(sql, prepare(sql).getMetaData(), file);
        long count = connection.createStatement().executeLargeUpdate(copy);
        return connection.createStatement().executeQuery("SELECT " + count);
    }

    private DuckDBPreparedStatement prepare(String sql) throws SQLException {
        DuckDb.execute(connection, ScanFunction.createViews(scans.views()));
        DuckDBPreparedStatement prepared = connection.prepare(sql);
        if (prepared.getMetaData().unwrap(DuckDBResultSetMetaData.class).getReturnType()
                != StatementReturnType.QUERY_RESULT) {
            throw new TracevaultException(
                    "SQL can only read a vault: use SELECT, WITH, DESCRIBE, SHOW, SUMMARIZE or EXPLAIN");
        }
        scans.throwIfFailed();
        return prepared;
    }

    private TracevaultException explain(SQLException error) {
        scans.throwIfFailed();
        return SqlErrors.explain(error);
    }
}
