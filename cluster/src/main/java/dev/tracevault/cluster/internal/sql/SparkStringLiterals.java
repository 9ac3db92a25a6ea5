package dev.tracevault.cluster.internal.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** In standard SQL, and DuckDB's, a backslash between quotes is only a backslash. In Spark's it starts an escape. */
final class SparkStringLiterals {
    /** Comments, quoted names and Spark's raw strings, in which a quote means nothing; or else a string's content. */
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
