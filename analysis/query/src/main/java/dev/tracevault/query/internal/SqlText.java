package dev.tracevault.query.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Digests;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.view.MissingRows;
import dev.tracevault.vault.view.QueryScope;
import dev.tracevault.vault.view.ScanPlanner;
import dev.tracevault.vault.view.Views;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.Collectors;

/** Quotes names and values for SQL, and finds which tables a query's text mentions. */
public final class SqlText {
    private static final DateTimeFormatter SQL_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private SqlText() {}

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Whether the SQL mentions the table, or a view of it. */
    public static boolean mentions(String sql, Table table) {
        return new Views(Tables.ALL, QueryScope.of(TimeRange.ALL))
                .mentionedIn(sql).stream().anyMatch(view -> view.stored().equals(table));
    }

    public static String literal(Instant time) {
        return "TIMESTAMP '" + SQL_TIME.format(time) + "'";
    }

    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /**
     * A digest of the data files that the SQL may read. It changes whenever their rows do, so it can serve as a cache
     * key.
     */
    public static String digestOfFiles(String sql, Snapshot snapshot, TimeRange range) {
        return Digests.sha256Hex(new Views(
                        snapshot.tables(),
                        QueryScope.sharing(ScopeComment.read(sql, range).scope(), 0))
                .mentionedIn(sql).stream()
                        .flatMap(view -> ScanPlanner.filesBehind(snapshot, view))
                        .map(DataFile::path)
                        .collect(Collectors.joining(
                                " ", MissingRows.all(snapshot).notes().toString(), ""))
                        .getBytes(UTF_8));
    }
}
