package dev.tracevault.cluster.spark.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** In standard SQL and in DuckDB, a backslash in a string is an ordinary character. In Spark it starts an escape. */
final class SparkStringLiterals {
    /**
     * Matches a string, with its content as group 1. It also matches comments, quoted names and Spark's raw strings, so
     * that a quote inside one of them is ignored.
     */
    private static final Pattern TOKEN = Pattern.compile(
            "--[^\\n]*|/\\*.*?\\*/|\"[^\"]*\"|`[^`]*`|\\b[rR]'[^']*'|'((?:[^']++|'')*+)'", Pattern.DOTALL);

    private SparkStringLiterals() {}

    /** Rewrites each string so that Spark reads the text that was written. */
    static String escape(String sql) {
        return TOKEN.matcher(sql)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(1) == null
                                ? token.group()
                                : "'" + token.group(1).replace("\\", "\\\\").replace("''", "\\'") + "'"));
    }
}
