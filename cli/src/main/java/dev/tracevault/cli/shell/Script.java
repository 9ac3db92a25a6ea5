package dev.tracevault.cli.shell;

import dev.tracevault.query.internal.ScopeComment;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL text, split into statements at the semicolons outside quotes and comments. It is finished if its last statement
 * ends with a semicolon.
 */
public record Script(List<String> statements, boolean isFinished) {
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*+)?\\$");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\d_$]*+");

    public static Script parse(String text) {
        List<String> statements = new ArrayList<>();
        int start = -1;
        for (int at = 0; at < text.length(); ) {
            int end = endOfToken(text, at);
            if (text.charAt(at) == ';') {
                if (start >= 0) {
                    statements.add(text.substring(start, at));
                }
                start = -1;
            } else if (start < 0 && (end < 0 || !isBlank(text, at))) {
                start = at;
            }
            at = end < 0 ? text.length() : end;
        }
        if (start >= 0) {
            statements.add(text.substring(start));
        }
        return new Script(statements, start < 0);
    }

    private static boolean isBlank(String text, int at) {
        return Character.isWhitespace(text.charAt(at))
                || text.startsWith("--", at)
                || (text.startsWith("/*", at) && !text.startsWith(ScopeComment.START, at));
    }

    /**
     * Returns the index after the token, or -1 for a quote or comment that is never closed. A string with a doubled
     * quote is read as two adjacent strings, which ends at the same place.
     */
    private static int endOfToken(String text, int at) {
        char first = text.charAt(at);
        if (first == '\'' || first == '"') {
            return after(text, String.valueOf(first), at + 1);
        }
        if (text.regionMatches(true, at, "E'", 0, 2)) {
            return endOfEscapeString(text, at + 2);
        }
        if (text.startsWith("--", at)) {
            int end = after(text, "\n", at);
            return end < 0 ? text.length() : end;
        }
        if (text.startsWith("/*", at)) {
            return endOfNestedComment(text, at);
        }
        Matcher matcher = (first == '$' ? DOLLAR_QUOTE : WORD).matcher(text).region(at, text.length());
        if (!matcher.lookingAt()) {
            return at + 1;
        }
        return first == '$' ? after(text, matcher.group(), matcher.end()) : matcher.end();
    }

    private static int after(String text, String closing, int from) {
        int found = text.indexOf(closing, from);
        return found < 0 ? -1 : found + closing.length();
    }

    private static int endOfEscapeString(String text, int from) {
        for (int at = from; at < text.length(); at++) {
            if (text.charAt(at) == '\\' || text.startsWith("''", at)) {
                at++;
            } else if (text.charAt(at) == '\'') {
                return at + 1;
            }
        }
        return -1;
    }

    private static int endOfNestedComment(String text, int from) {
        int depth = 0;
        for (int at = from; at < text.length(); at++) {
            if (text.startsWith("/*", at)) {
                depth++;
                at++;
            } else if (text.startsWith("*/", at)) {
                depth--;
                at++;
                if (depth == 0) {
                    return at + 1;
                }
            }
        }
        return -1;
    }
}
