package dev.tracevault.query.internal.detect;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.internal.Table;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.query.internal.report.Parameter;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A detection, with the thresholds that have been set for it. */
public final class Rule {
    private static final Pattern ALLOWED = Pattern.compile("\\$\\{allowed ([^}]+)}");
    private static final DateTimeFormatter SQL_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final RuleFile file;
    private final Map<String, String> settings;

    Rule(RuleFile file, Map<String, String> settings) {
        this.file = file;
        this.settings = settings;
    }

    public String name() {
        return file.query().name();
    }

    public String description() {
        return file.query().description();
    }

    public Severity severity() {
        return file.severity();
    }

    public String technique() {
        return file.technique();
    }

    /** Whether its subject is the one attacked. */
    boolean isAboutVictim() {
        return file.isAboutVictim();
    }

    /** Each parameter's value as it would be typed, in the order of the file. */
    public Map<String, String> thresholds() {
        Map<String, String> values = new LinkedHashMap<>();
        file.query()
                .parameters()
                .forEach(parameter -> values.put(
                        parameter.name(),
                        settings.getOrDefault(parameter.name(), requireNonNull(parameter.defaultValue()))));
        return values;
    }

    /** Throws {@link IllegalArgumentException} if it has no such parameter, or the value does not suit it. */
    public Rule with(String parameter, String value) {
        if (!thresholds().containsKey(parameter)) {
            throw new IllegalArgumentException("%s has no threshold '%s'; it has %s"
                    .formatted(name(), parameter, String.join(", ", thresholds().keySet())));
        }
        Map<String, String> changed = new HashMap<>(settings);
        changed.put(parameter, value);
        try {
            file.query().sql(changed);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(String.valueOf(e.getMessage()).replaceFirst("^--", name() + "."), e);
        }
        return new Rule(file, changed);
    }

    /** The silence that ends a finding. */
    public Duration gap() {
        return durations().getOrDefault("window", Duration.ZERO);
    }

    /** How far around some new rows it must look to judge them. */
    public Duration reach() {
        return durations().values().stream().reduce(Duration.ZERO, Duration::plus);
    }

    /** The rows that decide what it finds in a range. */
    public TimeRange withLeadIn(TimeRange range) {
        return new TimeRange(range.from() == null ? null : range.from().minus(reach()), range.to());
    }

    /** Whether its query names the table. */
    public boolean reads(Table table) {
        return SqlText.mentions(file.query().sql(settings), table);
    }

    /** Empty if the vault has none of the reference tables that it reads by default. */
    public Optional<String> sql(List<Table> tables, AllowList allowed) {
        Map<String, String> arguments = new HashMap<>(settings);
        for (Parameter parameter : file.query().parameters()) {
            if (parameter.type().equals("tables") && !settings.containsKey(parameter.name())) {
                String present = Stream.of(
                                requireNonNull(parameter.defaultValue()).split(","))
                        .filter(name ->
                                tables.stream().anyMatch(table -> table.name().equals(name)))
                        .collect(Collectors.joining(","));
                if (present.isEmpty()) {
                    return Optional.empty();
                }
                arguments.put(parameter.name(), present);
            }
        }
        return Optional.of(ALLOWED.matcher(file.query().sql(arguments))
                .replaceAll(use -> Matcher.quoteReplacement(allowed.sql(name(), use.group(1)))));
    }

    /** Without a query for evidence, the rule's own rows for the subject stand in. */
    Finding withEvidence(Finding finding) {
        Map<String, String> values = Map.of(
                "subject", SqlText.literal(finding.subject()),
                "target", finding.target() == null ? "NULL" : SqlText.literal(finding.target()),
                "ts", literal(finding.start()),
                "end_ts", literal(finding.end()));
        String template = file.evidence().isEmpty()
                ? "SELECT * FROM (\n"
                        + ALLOWED.matcher(file.query().sql(settings)).replaceAll("false")
                        + "\n) AS hits\nWHERE subject = ${subject} AND ts BETWEEN ${ts} AND ${end_ts}"
                : file.evidence();
        return finding.withEvidence(RuleFile.EVIDENCE_FIELD
                .matcher(template)
                .replaceAll(field -> Matcher.quoteReplacement(requireNonNull(values.get(field.group(1))))));
    }

    private Map<String, Duration> durations() {
        Map<String, String> values = file.query().sqlValues(settings);
        return file.query().parameters().stream()
                .filter(parameter -> parameter.type().equals("duration"))
                .collect(Collectors.toMap(
                        Parameter::name,
                        parameter -> Duration.ofSeconds(Long.parseLong(requireNonNull(values.get(parameter.name()))))));
    }

    private static String literal(Instant time) {
        return "TIMESTAMP '" + SQL_TIME.format(time) + "'";
    }
}
