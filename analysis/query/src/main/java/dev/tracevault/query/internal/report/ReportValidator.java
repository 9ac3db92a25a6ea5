package dev.tracevault.query.internal.report;

import dev.tracevault.model.scope.Field;
import dev.tracevault.query.internal.report.ReportFile.Condition;
import dev.tracevault.query.internal.report.ReportFile.Line;
import dev.tracevault.query.internal.report.ReportFile.TypedParameter;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;

/** Finds the mistakes in a user's report when it is loaded, which would otherwise show only with certain arguments. */
final class ReportValidator {
    private static final Set<String> RANGE_NAMES = Set.of("from", "to");

    private final Map<String, TypedParameter> parameters = new HashMap<>();

    private ReportValidator() {}

    /** Throws {@link IllegalArgumentException} for the first mistake. */
    static void validate(ReportFile file) {
        ReportValidator validator = new ReportValidator();
        file.parameters().forEach(validator::addParameter);
        file.window().ifPresent(validator::checkWindow);
        file.onlyHost().ifPresent(host -> validator.checkPlaceholders(host, Set.of()));
        file.chart().ifPresent(chart -> validator.checkPlaceholders(chart.column(), Set.of()));
        file.summary().ifPresent(summary -> validator.checkPlaceholders(summary.key(), Set.of()));
        for (Line line : file.lines()) {
            validator.checkPlaceholders(line.sql(), RANGE_NAMES);
            if (line.condition() != null) {
                validator.checkCondition(line.condition());
            }
        }
        if (file.lines().stream()
                .map(line -> line.sql().strip())
                .allMatch(sql -> sql.isEmpty() || sql.startsWith("--"))) {
            throw new IllegalArgumentException("it has no query; write one after the header");
        }
    }

    private void addParameter(TypedParameter typed) {
        String line = typed.declaration();
        String name = typed.parameter().name();
        String defaultValue = typed.parameter().defaultValue();
        if (RANGE_NAMES.contains(name)
                || Field.OPTIONS.stream().anyMatch(field -> field.toString().equals(name))) {
            throw new InvalidLineException(
                    line, "every report has --" + name + " already; give the parameter another name");
        }
        if (parameters.containsKey(name)) {
            throw new InvalidLineException(line, "the parameter " + name + " is declared twice");
        }
        if (name.equals(Report.LIMIT) && !(typed.type() instanceof ArgumentType.Count)) {
            throw new InvalidLineException(line, "the parameter limit must have the type count");
        }
        if (defaultValue == null) {
            if (parameters.values().stream().anyMatch(other -> other.parameter().defaultValue() == null)) {
                throw new InvalidLineException(line, "only one parameter may lack a default; give " + name + " one");
            }
        } else if (typed.type().toSql(defaultValue).isEmpty()) {
            throw new InvalidLineException(
                    line,
                    "the default must be %s, not '%s'".formatted(typed.type().allowedValues(), defaultValue));
        }
        parameters.put(name, typed);
    }

    private void checkWindow(String window) {
        checkPlaceholders(window, Set.of());
        if (!Report.WINDOW
                .matcher(Report.PLACEHOLDER.matcher(window).replaceAll("1"))
                .matches()) {
            throw new InvalidLineException(window, Report.WINDOW_FORM);
        }
    }

    private void checkPlaceholders(String text, Set<String> otherNames) {
        Matcher placeholder = Report.PLACEHOLDER.matcher(text);
        while (placeholder.find()) {
            if (!parameters.containsKey(placeholder.group(1)) && !otherNames.contains(placeholder.group(1))) {
                throw new InvalidLineException(
                        text,
                        placeholder.group() + " is not one of its parameters; declare it with '-- parameter:' in the"
                                + " header, which ends at a blank line");
            }
        }
    }

    private void checkCondition(Condition condition) {
        TypedParameter typed = parameters.get(condition.parameter());
        if (typed == null) {
            throw new InvalidLineException(
                    condition.declaration(), "'-- when' names " + condition.parameter() + ", which is not a parameter");
        }
        for (String word : condition.words()) {
            if (typed.type().toSql(word).isEmpty()) {
                throw new InvalidLineException(
                        condition.declaration(),
                        "each word must be %s, not '%s'".formatted(typed.type().allowedValues(), word));
            }
        }
    }
}
