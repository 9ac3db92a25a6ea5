package dev.tracevault.query.internal.report;

import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A report or a search, with its arguments and its scope.
 *
 * @param sql the query, which carries its scope and so gives the same rows in {@code tracevault sql}
 * @param sqlWithOneMore the query with a limit that is one higher; an extra row shows that rows were left out
 * @param notes what to tell the user besides the notes of the query's result
 */
public record ReportQuery(String sql, String sqlWithOneMore, long limit, List<String> notes) {
    public QueryResult run(Engine engine) {
        QueryResult rows = engine.query(sqlWithOneMore, TimeRange.ALL);
        return new QueryResult() {
            private long count;

            @Override
            public List<ResultColumn> columns() {
                return rows.columns();
            }

            @Override
            public boolean next() {
                return !isTruncated() && rows.next() && ++count <= limit;
            }

            @Override
            public @Nullable Object value(int index) {
                return rows.value(index);
            }

            @Override
            public boolean isTruncated() {
                return count > limit;
            }

            @Override
            public List<String> notes() {
                return Stream.concat(notes.stream(), rows.notes().stream()).toList();
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }
}
