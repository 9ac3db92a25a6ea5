package dev.tracevault.query.internal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The result of EXPLAIN: the engine's plan, and then what each scan will read. Each line is a row. */
public final class Explanation implements QueryResult {
    private static final Pattern PREFIX = Pattern.compile(
            "(?is)(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+EXPLAIN\\b\\s*(?:ANALY[SZ]E\\b|\\(\\s*(?:ANALY[SZ]E|FORMAT)\\b[^)]*\\))?");

    private final Iterator<String> lines;
    private String line = "";

    private Explanation(List<String> lines) {
        this.lines = lines.iterator();
    }

    /** What follows EXPLAIN and DuckDB's options for it; empty for any other statement. */
    public static Optional<String> queryIn(String sql) {
        Matcher prefix = PREFIX.matcher(sql);
        return prefix.lookingAt() ? Optional.of(sql.substring(prefix.end())) : Optional.empty();
    }

    /** Reads and closes an engine's own result, whose last column has the plan. */
    public static Explanation of(QueryResult plan, Supplier<List<String>> scans) {
        try (plan) {
            List<String> lines = new ArrayList<>();
            while (plan.next()) {
                String.valueOf(plan.value(plan.columns().size() - 1))
                        .stripTrailing()
                        .lines()
                        .forEach(lines::add);
            }
            lines.addAll(scans.get());
            return new Explanation(lines);
        }
    }

    @Override
    public List<ResultColumn> columns() {
        return ResultColumn.allText("plan");
    }

    @Override
    public boolean next() {
        boolean hasNext = lines.hasNext();
        line = hasNext ? lines.next() : "";
        return hasNext;
    }

    @Override
    public String value(int index) {
        return line;
    }

    @Override
    public void close() {}
}
