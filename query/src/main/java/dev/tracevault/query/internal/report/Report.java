package dev.tracevault.query.internal.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A named query with parameters. */
public final class Report {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([\\w-]+)}");

    private final String name;
    private final ReportFile file;

    private Report(String name, ReportFile file) {
        this.name = name;
        this.file = file;
    }

    /** Throws {@link IllegalArgumentException} if the header is wrong. */
    public static Report parse(String name, String text) {
        return new Report(name, ReportFile.parse(text));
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
     * The query for these arguments, keyed by parameter name.
     *
     * @throws IllegalArgumentException if an argument is unknown, missing or not allowed
     */
    public String sql(Map<String, String> arguments) {
        Map<String, String> values = sqlValues(arguments);
        Map<String, String> complete = withDefaults(arguments);
        return file.lines().stream()
                .filter(line -> line.appliesTo(complete))
                .map(line -> fill(line.sql(), values))
                .collect(Collectors.joining("\n"));
    }

    public Optional<Chart> chart(Map<String, String> arguments) {
        Map<String, String> values = sqlValues(arguments);
        return file.chart().map(chart -> new Chart(chart.kind(), fill(chart.column(), values)));
    }

    private Map<String, String> withDefaults(Map<String, String> arguments) {
        Map<String, String> complete = new HashMap<>(arguments);
        for (Parameter parameter : parameters()) {
            complete.computeIfAbsent(parameter.name(), unused -> parameter.defaultValue());
        }
        return complete;
    }

    /** What each parameter stands for in the query. */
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
