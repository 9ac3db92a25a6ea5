package dev.tracevault.query.internal;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.scope.TimeText;
import dev.tracevault.vault.summary.Ranking;
import dev.tracevault.vault.view.QueryScope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the block comment in which a query carries its scope: {@code scope:} and a JSON object. With it, the
 * SQL of a report or of a finding's evidence gives the same rows wherever it is run, even inside another query.
 */
public final class ScopeComment {
    public static final String START = "/* scope:";

    /**
     * Matches a scope comment, with its JSON as group 1. It also matches strings, quoted names and other comments, so
     * that a scope comment inside one of them is ignored.
     */
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|\"[^\"]*+\"|--[^\\n]*+|" + Pattern.quote(START) + "\\s*(\\{.*?)\\*/|/\\*.*?\\*/", Pattern.DOTALL);

    private static final String FROM = "from";
    private static final String TO = "to";
    private static final String SHARES = "shares";
    private static final String TOP = "top";
    private static final String WINDOW = "window_us";
    private static final long MAX_WINDOW_MICROS = RowWriter.MAX_MICROS;

    private ScopeComment() {}

    public static String prepend(QueryScope scope, String sql) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Optional.ofNullable(scope.scope().range().from()).ifPresent(from -> fields.put(FROM, from.toString()));
        Optional.ofNullable(scope.scope().range().to()).ifPresent(to -> fields.put(TO, to.toString()));
        scope.scope()
                .selectors()
                .forEach(selector -> fields.put(selector.field().toString(), selector.typed()));
        if (scope.takesShares()) {
            fields.put(SHARES, true);
        }
        Optional.ofNullable(scope.ranking()).ifPresent(ranking -> fields.put(TOP, ranking.toString()));
        if (scope.windowMicros() > 0) {
            fields.put(WINDOW, scope.windowMicros());
        }
        try {
            // Escape asterisks, because one in a filter's value could end the comment.
            return START + " " + JSON.std.asString(fields).replace("*", "\\u002a") + " */\n" + sql;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Returns the scope in the query's comment, narrowed to the range. Without such a comment, the scope is the range
     * alone.
     */
    public static QueryScope read(String sql, TimeRange range) {
        List<String> scopes = TOKEN.matcher(sql.contains(START) ? sql : "")
                .results()
                .flatMap(token -> Stream.ofNullable(token.group(1)))
                .distinct()
                .toList();
        if (scopes.size() > 1) {
            throw new TracevaultException("a query can have only one scope, but this has " + scopes.size());
        }
        try {
            return scopes.isEmpty()
                    ? QueryScope.of(range)
                    : parse(new HashMap<>(JSON.std.mapFrom(scopes.get(0)))).within(range);
        } catch (IOException e) {
            throw new TracevaultException("the query's scope must be one JSON object", e);
        } catch (IllegalArgumentException e) {
            throw new TracevaultException("in the query's scope, " + e.getMessage(), e);
        }
    }

    private static QueryScope parse(Map<String, Object> fields) {
        TimeRange range = new TimeRange(time(FROM, fields.remove(FROM)), time(TO, fields.remove(TO)));
        Scope scope = Scope.parse("", range, field -> texts(fields.get(field.toString())));
        Stream.of(Field.values()).map(Field::toString).forEach(fields::remove);
        boolean takesShares = String.valueOf(fields.remove(SHARES)).equals("true");
        Object window = Objects.requireNonNullElse(fields.remove(WINDOW), 0);
        long windowMicros = window instanceof Integer || window instanceof Long ? ((Number) window).longValue() : -1;
        if (windowMicros < 0 || windowMicros > MAX_WINDOW_MICROS) {
            throw new IllegalArgumentException(WINDOW + " must be a whole number of microseconds");
        }
        Ranking ranking = Optional.ofNullable(fields.remove(TOP))
                .map(text -> Ranking.parse(text.toString())
                        .orElseThrow(() -> new IllegalArgumentException(TOP + " must be like '10 src_ip by bytes'")))
                .orElse(null);
        if (!fields.isEmpty()) {
            throw new IllegalArgumentException(
                    "there is no field " + String.join(" or ", new TreeSet<>(fields.keySet())));
        }
        return new QueryScope(scope, takesShares, windowMicros, ranking);
    }

    private static @Nullable Instant time(String name, @Nullable Object text) {
        return text == null ? null : TimeText.parse(name, text.toString(), Instant.now());
    }

    private static List<String> texts(@Nullable Object value) {
        return (value instanceof List<?> items ? items.stream() : Stream.ofNullable(value))
                .map(String::valueOf)
                .toList();
    }
}
