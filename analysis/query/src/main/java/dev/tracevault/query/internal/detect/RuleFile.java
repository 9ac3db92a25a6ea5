package dev.tracevault.query.internal.detect;

import static java.util.Objects.requireNonNull;

import dev.tracevault.query.internal.Resources;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.SqlFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The content of a rule's SQL file: a header of comments, and its queries. See docs/reference/detections.md.
 *
 * @param query gives a row for each window that passes the thresholds
 * @param totals gives each finding's numbers over its whole time span
 * @param looksBack whether the rule needs rows from before the time range
 * @param lookAhead how far past the time range the rule must read to judge the rows in it
 * @param needsEveryTable whether a filter must apply to all of the rule's tables, because the rule finds nothing if one
 *     of them is empty
 */
record RuleFile(
        Report query,
        Optional<Report> totals,
        Severity severity,
        String technique,
        boolean subjectIsVictim,
        boolean looksBack,
        Duration lookAhead,
        boolean needsEveryTable,
        String evidence) {
    static final Pattern EVIDENCE_FIELD = Pattern.compile("\\$\\{(subject|target|ts|end_ts)}");

    private static final Pattern FIELD = Pattern.compile(
            "--\\s*(description|severity|technique|subject|parameter|lead-in|needs|window(?=\\s*:\\s*[$0-9]\\S*(?:\\s*/\\s*\\d+)?$))\\s*:\\s*(.*)",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern CHOICE_PARAMETER = Pattern.compile("(?i)--\\s*parameter\\s*:\\s*\\S+\\s+choice\\b");
    private static final Pattern CHOICE = Pattern.compile("--(\\t|\\s\\s).*");
    private static final Pattern EVIDENCE = Pattern.compile("(?im)^\\h*--\\h*evidence:?\\h*$");
    private static final Pattern HITS_AND_TOTALS =
            Pattern.compile("(?ims)(.*)^\\h*--\\h*hits\\h*$(.*)^\\h*--\\h*totals\\h*$(.*)");
    private static final String INCLUDE_LOGINS = "${include logins}";

    /**
     * How long sshd lets a client try to log in. The included SQL looks this far ahead from a refused key for a
     * successful login.
     */
    private static final Duration LOGIN_GRACE_TIME = Duration.ofMinutes(2);

    /** Throws {@link IllegalArgumentException}, saying what is wrong. */
    static RuleFile parse(String name, String text) {
        String[] parts = EVIDENCE.split(withIncludes(text), -1);
        if (parts.length > 2) {
            throw new IllegalArgumentException("it has more than one line '-- evidence'");
        }
        Map<String, String> fields = new HashMap<>();
        List<String> parameters = new ArrayList<>();
        List<String> body = new ArrayList<>();
        boolean listsChoices = false;
        for (String line : parts[0].lines().toList()) {
            Matcher field = FIELD.matcher(line.strip());
            boolean isChoice = listsChoices && CHOICE.matcher(line.strip()).matches();
            listsChoices = isChoice || CHOICE_PARAMETER.matcher(line.strip()).lookingAt();
            if (isChoice) {
                parameters.add(line);
            } else if (!field.matches()) {
                body.add(line);
            } else if (field.group(1).equalsIgnoreCase("parameter")) {
                parameters.add(line);
            } else {
                fields.put(field.group(1).toLowerCase(Locale.ROOT), field.group(2));
            }
        }
        Optional.ofNullable(fields.get("window")).ifPresent(window -> parameters.add("-- window: " + window));
        String header = Stream.concat(
                        Stream.of("-- description: " + required(fields, "description")), parameters.stream())
                .collect(Collectors.joining("\n", "", "\n\n"));
        Matcher sections = HITS_AND_TOTALS.matcher(String.join("\n", body));
        boolean hasTotals = sections.matches();
        Report query = Report.parse(
                name, header + statement(hasTotals ? sections.group(1) + sections.group(2) : String.join("\n", body)));
        Optional<Report> totals = hasTotals
                ? Optional.of(Report.parse(name, header + statement(sections.group(1) + sections.group(3))))
                : Optional.empty();
        if (query.parameters().stream().anyMatch(parameter -> parameter.defaultValue() == null)) {
            throw new IllegalArgumentException(
                    "each parameter needs a default, as in '-- parameter: limit count = 5: What it is'");
        }
        query.sql(Map.of());
        query.windowMicros(Map.of());
        totals.ifPresent(report -> report.sql(Map.of()));
        String evidence = parts.length == 1 ? "" : statement(parts[1].lines().collect(Collectors.joining("\n")));
        if (EVIDENCE_FIELD.matcher(evidence).replaceAll("").contains("${")) {
            throw new IllegalArgumentException("its evidence may use only ${subject}, ${target}, ${ts} and ${end_ts}");
        }
        return new RuleFile(
                query,
                totals,
                Severity.named(required(fields, "severity")),
                fields.getOrDefault("technique", "").toUpperCase(Locale.ROOT),
                "victim".equalsIgnoreCase(fields.get("subject")),
                !"none".equalsIgnoreCase(fields.get("lead-in")),
                text.contains(INCLUDE_LOGINS) ? LOGIN_GRACE_TIME : Duration.ZERO,
                "every table".equalsIgnoreCase(fields.get("needs")),
                evidence);
    }

    private static String withIncludes(String text) {
        return text.contains(INCLUDE_LOGINS)
                ? text.replace(
                        INCLUDE_LOGINS,
                        Resources.text("rules/include/logins.sql").strip())
                : text;
    }

    private static String required(Map<String, String> fields, String name) {
        if (fields.getOrDefault(name, "").isEmpty()) {
            throw new IllegalArgumentException("it needs a line '-- " + name + ": ...'");
        }
        return requireNonNull(fields.get(name));
    }

    private static String statement(String sql) {
        return SqlFile.withoutFinalSemicolon(sql);
    }
}
