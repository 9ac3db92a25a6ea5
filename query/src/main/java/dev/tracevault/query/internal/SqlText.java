package dev.tracevault.query.internal;

import dev.tracevault.model.internal.Table;
import java.util.regex.Pattern;

/** Quotes text for DuckDB's SQL. */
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
}
