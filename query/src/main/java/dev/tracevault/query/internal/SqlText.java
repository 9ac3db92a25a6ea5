package dev.tracevault.query.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.internal.Digests;
import dev.tracevault.model.internal.Table;
import dev.tracevault.vault.internal.DataFile;
import dev.tracevault.vault.internal.Snapshot;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes text for DuckDB's SQL, and tells from SQL's text what it may read. */
public final class SqlText {
    private SqlText() {}

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Whether SQL may read the table. */
    public static boolean mentions(String sql, Table table) {
        return Pattern.compile("(?i)\\b" + table.name() + "\\b").matcher(sql).find();
    }

    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** It changes whenever the rows that some SQL may read do. */
    public static String digestOfFiles(String sql, Snapshot snapshot, TimeRange range) {
        return Digests.sha256Hex(snapshot.tables().stream()
                .filter(table -> mentions(sql, table))
                .flatMap(table -> MicrosRange.of(table, range).select(snapshot.files(table)).stream())
                .map(DataFile::path)
                .collect(Collectors.joining(" "))
                .getBytes(UTF_8));
    }
}
