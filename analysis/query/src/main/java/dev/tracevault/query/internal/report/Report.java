package dev.tracevault.query.internal.report;

import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.SearchTerm;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.ScopeComment;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.summary.Ranking;
import dev.tracevault.vault.view.QueryScope;
import dev.tracevault.vault.view.Views;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A named query with parameters. */
public final class Report {
    static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([\\w-]+)}");

    static final Pattern WINDOW = Pattern.compile("([1-9]\\d{0,9})(?: */ *([1-9]\\d{0,2}))?");
    static final String WINDOW_FORM =
            "its window must be a number of seconds, which may be divided, as in ${window} / 6";
    static final String LIMIT = "limit";

    private final String name;
    private final ReportFile file;
    private final @Nullable Path path;

    private Report(String name, ReportFile file, @Nullable Path path) {
        this.name = name;
        this.file = file;
        this.path = path;
    }

    /** Throws {@link IllegalArgumentException} if the header is wrong. */
    public static Report parse(String name, String text) {
        return new Report(name, ReportFile.parse(text), null);
    }

    /** Only a user's file is validated: tests run the built-in reports, and validating them would slow every start. */
    static Report parse(SqlFile source) {
        if (source.path() == null) {
            return parse(source.name(), source.text());
        }
        ReportFile file = ReportFile.parse(SqlFile.withoutFinalSemicolon(source.text()));
        ReportValidator.validate(file);
        return new Report(source.name(), file, source.path());
    }

    /** The user's file that this report was loaded from. Empty for a built-in report. */
    public Optional<Path> path() {
        return Optional.ofNullable(path);
    }

    public String name() {
        return name;
    }

    public String description() {
        return file.description();
    }

    public List<Parameter> parameters() {
        return file.parameters().stream()
                .map(ReportFile.TypedParameter::parameter)
                .toList();
    }

    /**
     * The query for these arguments, keyed by parameter name, and this scope.
     *
     * @throws IllegalArgumentException if an argument is unknown, missing or not allowed, or a filter cannot be applied
     */
    public ReportQuery query(Map<String, String> arguments, Scope scope) {
        Map<String, String> values = sqlValues(arguments);
        String sql = text(arguments, values, scope.range());
        for (Field field : scope.fields()) {
            if (!Views.canApply(field, sql)) {
                throw new IllegalArgumentException(
                        "report %s cannot filter by --%s; it takes %s".formatted(name, field, filtersOf(sql)));
            }
        }
        QueryScope shares = QueryScope.sharing(narrowedToHost(scope, arguments), windowMicros(arguments));
        long limit = Optional.ofNullable(values.get(LIMIT)).map(Long::parseLong).orElse(Long.MAX_VALUE);
        values.computeIfPresent(LIMIT, (unused, rows) -> Long.toString(limit + 1));
        // The SQL that users see has no ranking in its scope, as they may edit its limit.
        Ranking ranking =
                file.top().flatMap(text -> Ranking.parse(fill(text, values))).orElse(null);
        return new ReportQuery(
                ScopeComment.prepend(shares, sql),
                ScopeComment.prepend(shares.ranked(ranking), text(arguments, values, scope.range())),
                limit,
                List.of());
    }

    /** Returns the query without a scope. Throws as {@link #query} does. */
    public String sql(Map<String, String> arguments) {
        return text(arguments, sqlValues(arguments), TimeRange.ALL);
    }

    /** The length of the report's time windows, at whose edges flows and connections are split; 0 if it has none. */
    public long windowMicros(Map<String, String> arguments) {
        Matcher window = WINDOW.matcher(
                file.window().map(text -> fill(text, sqlValues(arguments))).orElse(""));
        if (file.window().isPresent() && !window.matches()) {
            throw new IllegalArgumentException(WINDOW_FORM);
        }
        return window.matches()
                ? Math.round(Long.parseLong(window.group(1))
                        * 1e6
                        / Long.parseLong(Objects.requireNonNullElse(window.group(2), "1")))
                : 0;
    }

    public Optional<Chart> chart(Map<String, String> arguments) {
        Map<String, String> values = sqlValues(arguments);
        return file.chart().map(chart -> new Chart(chart.kind(), fill(chart.column(), values)));
    }

    public Optional<Summary> summary(Map<String, String> arguments) {
        return file.summary()
                .map(summary ->
                        new Summary(fill(summary.key(), sqlValues(arguments)).replace("\"", ""), summary.columns()));
    }

    /** In the scope, the host reaches the indexes on both engines, and is refused where addresses are masked as NULL. */
    private Scope narrowedToHost(Scope scope, Map<String, String> arguments) {
        return file.onlyHost()
                .map(text -> fill(text, withDefaults(arguments)))
                .map(address -> SearchTerm.of(SearchTerm.Kind.HOST, address)
                        .orElseThrow(() ->
                                new IllegalArgumentException("'-- only host' takes an address, not '" + address + "'")))
                .map(host -> scope.searchingFor(List.of(host)))
                .orElse(scope);
    }

    private String text(Map<String, String> arguments, Map<String, String> values, TimeRange range) {
        Map<String, String> complete = withDefaults(arguments);
        Map<String, String> withRange = new HashMap<>(values);
        withRange.putIfAbsent("from", literal(range.from()));
        withRange.putIfAbsent("to", literal(range.to()));
        return file.lines().stream()
                .filter(line -> line.appliesTo(complete))
                .map(line -> fill(line.sql(), withRange))
                .collect(Collectors.joining("\n"));
    }

    private static String literal(@Nullable Instant time) {
        return time == null ? "CAST(NULL AS TIMESTAMP)" : SqlText.literal(time);
    }

    private static String filtersOf(String sql) {
        return Field.OPTIONS.stream()
                .filter(field -> Views.canApply(field, sql))
                .map(field -> "--" + field)
                .collect(Collectors.joining(", "));
    }

    private Map<String, String> withDefaults(Map<String, String> arguments) {
        Map<String, String> complete = new HashMap<>(arguments);
        for (Parameter parameter : parameters()) {
            complete.computeIfAbsent(parameter.name(), unused -> parameter.defaultValue());
        }
        return complete;
    }

    /** Returns the SQL that replaces each parameter in the query, by parameter name. */
    public Map<String, String> sqlValues(Map<String, String> arguments) {
        rejectUnknown(arguments.keySet());
        Map<String, String> complete = withDefaults(arguments);
        Map<String, String> values = new HashMap<>();
        for (ReportFile.TypedParameter typed : file.parameters()) {
            String parameter = typed.parameter().name();
            String allowed = typed.type().allowedValues();
            String argument = complete.get(parameter);
            if (argument == null) {
                throw new IllegalArgumentException("report %s needs its %s: %s".formatted(name, parameter, allowed));
            }
            String label = typed.parameter().defaultValue() == null ? parameter : "--" + parameter;
            String sql = typed.type()
                    .toSql(argument)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "%s must be %s, not '%s'".formatted(label, allowed, argument)));
            values.put(parameter, sql);
        }
        return values;
    }

    private void rejectUnknown(Set<String> given) {
        List<String> known = parameters().stream().map(Parameter::name).toList();
        for (String option : given) {
            if (!known.contains(option)) {
                String options = known.isEmpty() ? "no options" : "--" + String.join(", --", known);
                throw new IllegalArgumentException(
                        "report %s has no --%s; it takes %s".formatted(name, option, options));
            }
        }
    }

    private static String fill(String template, Map<String, String> values) {
        return PLACEHOLDER.matcher(template).replaceAll(placeholder -> {
            String value = values.get(placeholder.group(1));
            if (value == null) {
                throw new IllegalArgumentException(placeholder.group() + " is not one of its parameters");
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
