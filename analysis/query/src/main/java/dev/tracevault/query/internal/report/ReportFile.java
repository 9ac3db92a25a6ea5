package dev.tracevault.query.internal.report;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The content of a report's SQL file: a header, a blank line and the query. See docs/reference/reports.md for the format. */
record ReportFile(
        String description,
        List<TypedParameter> parameters,
        Optional<String> window,
        Optional<Chart> chart,
        Optional<Summary> summary,
        List<Line> lines) {
    private static final Pattern WINDOW = Pattern.compile("-- window: (.+)");
    private static final Pattern SUMMARY = Pattern.compile("-- summary by (\\S+): (.+)");
    private static final Pattern DESCRIPTION = Pattern.compile("-- description: (.+)");
    private static final Pattern PARAMETER = Pattern.compile("-- parameter: ([\\w-]+) (\\w+)(?: = (\\S+))?: (.+)");
    private static final Pattern CHOICE = Pattern.compile("-- {3}([\\w-]+)(?:: (.+))?");
    private static final Pattern CHART = Pattern.compile("-- chart: (bars|sparkline) (\\S+)");
    private static final Pattern WHEN = Pattern.compile("-- when ([\\w-]+): (.+)");
    private static final String END = "-- end";

    record TypedParameter(Parameter parameter, ArgumentType type) {}

    /** Keeps lines only if a parameter's argument is one of some words. */
    record Condition(String parameter, List<String> words) {}

    record Line(String sql, @Nullable Condition condition) {
        boolean appliesTo(Map<String, String> arguments) {
            return condition == null || condition.words().contains(arguments.get(condition.parameter()));
        }
    }

    static ReportFile parse(String text) {
        Deque<String> lines = new ArrayDeque<>(text.lines().toList());
        String description =
                take(lines, DESCRIPTION).orElseThrow(() -> misplaced(lines)).group(1);
        List<TypedParameter> parameters = new ArrayList<>();
        for (Optional<Matcher> line = take(lines, PARAMETER); line.isPresent(); line = take(lines, PARAMETER)) {
            parameters.add(parameter(line.get(), lines));
        }
        Optional<String> window = take(lines, WINDOW).map(line -> line.group(1));
        Optional<Chart> chart = take(lines, CHART)
                .map(line -> new Chart(Chart.Kind.valueOf(line.group(1).toUpperCase(Locale.ROOT)), line.group(2)));
        Optional<Summary> summary = take(lines, SUMMARY)
                .map(line -> new Summary(line.group(1), List.of(line.group(2).split(" "))));
        if (!"".equals(lines.peek())) {
            throw misplaced(lines);
        }
        lines.remove();
        return new ReportFile(description, parameters, window, chart, summary, query(lines));
    }

    private static TypedParameter parameter(Matcher line, Deque<String> following) {
        ArgumentType type =
                switch (line.group(2)) {
                    case "choice" -> choice(following);
                    case "count" -> new ArgumentType.Count();
                    case "duration" -> new ArgumentType.Seconds();
                    case "number" -> new ArgumentType.Decimal();
                    case "tables" -> new ArgumentType.AddressTables();
                    case "address" -> new ArgumentType.Address();
                    default -> throw new IllegalArgumentException("unknown type of parameter: " + line.group());
                };
        String description = line.group(4) + ": " + type.allowedValues();
        return new TypedParameter(new Parameter(line.group(1), line.group(2), description, line.group(3)), type);
    }

    private static ArgumentType choice(Deque<String> lines) {
        Map<String, String> sqlByWord = new LinkedHashMap<>();
        for (Optional<Matcher> line = take(lines, CHOICE); line.isPresent(); line = take(lines, CHOICE)) {
            String word = line.get().group(1);
            sqlByWord.put(word, Objects.requireNonNullElse(line.get().group(2), word));
        }
        return new ArgumentType.Choice(sqlByWord);
    }

    private static List<Line> query(Collection<String> lines) {
        List<Line> query = new ArrayList<>();
        Condition condition = null;
        for (String line : lines) {
            Matcher when = WHEN.matcher(line);
            if (when.matches()) {
                condition =
                        new Condition(when.group(1), Arrays.asList(when.group(2).split(" ")));
            } else if (line.equals(END)) {
                condition = null;
            } else {
                query.add(new Line(line, condition));
            }
        }
        return query;
    }

    /** Removes the first line if it has this form. */
    private static Optional<Matcher> take(Deque<String> lines, Pattern form) {
        Optional<Matcher> line =
                Optional.ofNullable(lines.peek()).map(form::matcher).filter(Matcher::matches);
        line.ifPresent(unused -> lines.remove());
        return line;
    }

    private static IllegalArgumentException misplaced(Deque<String> lines) {
        return new IllegalArgumentException("unexpected line in the header: " + lines.peek());
    }
}
