package dev.tracevault.federation.site;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.query.SiteData;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.query.internal.duckdb.DuckDbMemory;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A site's own SQL, shared as a table. */
record ViewQuery(String sql, List<Relation.Attribute> columns) {
    private static final int BATCH_ROWS = 2048;
    private static final int VIEWS_AT_ONCE = 4;
    private static final Pattern VOLATILE = Pattern.compile(
            "(?i)\\b(now|today|current_\\w+|get_current_\\w+|localtime\\w*|random|\\w*uuid\\w*|sample)\\b");

    static ViewQuery prepare(Vault vault, String name, String sql) {
        String inner = sql.strip().replaceFirst(";$", "");
        List<Relation.Attribute> columns = new ArrayList<>();
        try (Engine engine = EmbeddedEngine.open(vault, 1);
                QueryResult described = engine.query("DESCRIBE SELECT * FROM (\n" + inner + "\n)", TimeRange.ALL)) {
            while (described.next()) {
                columns.add(new Relation.Attribute(
                        String.valueOf(described.value(0)), typeOf(String.valueOf(described.value(1)))));
            }
        }
        // All members see the column names, and a name that DuckDB generated may quote a value from the query.
        if (!Stream.concat(Stream.of(name), columns.stream().map(Relation.Attribute::name))
                .allMatch(ReferenceTables.NAME.asMatchPredicate())) {
            throw new TracevaultException(
                    "the view " + name + " and its columns need names of lower-case letters, digits and _; use AS");
        }
        return new ViewQuery(inner, columns);
    }

    boolean changesByItself() {
        return VOLATILE.matcher(sql).find();
    }

    SiteData.Cursor open(Vault vault, Snapshot snapshot, List<String> names, TimeRange range) {
        String query = "SELECT "
                + (names.isEmpty()
                        ? "1"
                        : names.stream().map(SqlText::identifier).collect(Collectors.joining(", "))) + " FROM (\n" + sql
                + "\n)";
        return new SiteData.Cursor() {
            private volatile @Nullable EmbeddedEngine engine;
            private @Nullable QueryResult result;
            private boolean hasEnded;

            @Override
            public List<List<@Nullable Object>> next() {
                EmbeddedEngine own = Objects.requireNonNullElseGet(
                        engine,
                        () -> EmbeddedEngine.open(vault, 1, GeoDatabases.NONE, DuckDbMemory.share(VIEWS_AT_ONCE)));
                engine = own;
                QueryResult open = result == null ? own.query(query, snapshot, range) : result;
                result = open;
                List<List<@Nullable Object>> rows = new ArrayList<>();
                while (rows.size() < BATCH_ROWS && !hasEnded) {
                    hasEnded = !open.next();
                    if (!hasEnded) {
                        rows.add(Arrays.asList(IntStream.range(0, names.size())
                                .mapToObj(open::value)
                                .toArray()));
                    }
                }
                return rows;
            }

            @Override
            public void cancel() {
                Optional.ofNullable(engine).ifPresent(Engine::cancel);
            }

            @Override
            public void close() {
                Optional.ofNullable(engine).ifPresent(Engine::close);
            }
        };
    }

    private static ColumnType typeOf(String name) {
        if (name.matches("U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?")) {
            return ColumnType.BIGINT;
        }
        if (name.matches("FLOAT|DOUBLE|DECIMAL\\(.*\\)")) {
            return ColumnType.DOUBLE;
        }
        return name.equals("BOOLEAN")
                ? ColumnType.BOOLEAN
                : name.matches("TIMESTAMP[A-Z_ ]*") ? ColumnType.TIMESTAMP : ColumnType.TEXT;
    }
}
