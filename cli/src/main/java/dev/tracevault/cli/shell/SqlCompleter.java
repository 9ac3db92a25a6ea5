package dev.tracevault.cli.shell;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.query.internal.SqlFunctions;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Completes tables, columns, functions and keywords. */
final class SqlCompleter implements Completer {
    private static final Set<String> BEFORE_TABLE = Set.of("from", "join", "describe", ".describe", ".schema");
    private static final List<String> KEYWORDS =
            List.of(("AND AS ASC BETWEEN BY CASE CAST DESC DESCRIBE DISTINCT ELSE END"
                            + " EXISTS EXPLAIN FILTER FROM GROUP HAVING ILIKE IN INTERVAL IS JOIN LEFT LIKE LIMIT NOT NULL ON OR ORDER OVER"
                            + " PARTITION SELECT THEN TIMESTAMP UNION USING WHEN WHERE WITH")
                    .split(" "));
    private static final List<String> STANDARD_FUNCTIONS =
            List.of("avg", "coalesce", "count", "date_trunc", "lower", "max", "median", "min", "round", "sum");

    private final Supplier<List<Table>> currentTables;

    SqlCompleter(Supplier<List<Table>> currentTables) {
        this.currentTables = currentTables;
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> words =
                line.words().stream().map(word -> word.toLowerCase(Locale.ROOT)).toList();
        if (line.word().startsWith(".")) {
            DotCommands.NAMES.forEach(name -> candidates.add(new Candidate(name)));
            return;
        }
        List<Table> tables = currentTables.get();
        tables.forEach(table -> candidates.add(candidate(table.name(), "tables", true)));
        if (line.wordIndex() > 0 && BEFORE_TABLE.contains(words.get(line.wordIndex() - 1))) {
            return;
        }
        List<Table> named =
                tables.stream().filter(table -> words.contains(table.name())).toList();
        (named.isEmpty() ? tables : named)
                .stream()
                        .flatMap(table ->
                                Stream.concat(table.columns().stream().map(Column::name), Stream.of(DotCommands.DAY)))
                        .distinct()
                        .forEach(column -> candidates.add(candidate(column, "columns", false)));
        Stream.concat(
                        SqlFunctions.descriptions().stream().map(SqlFunctions.Description::name),
                        STANDARD_FUNCTIONS.stream())
                .forEach(function -> candidates.add(candidate(function, "functions", false)));
        KEYWORDS.forEach(keyword -> candidates.add(candidate(keyword, "keywords", true)));
    }

    private static Candidate candidate(String text, String group, boolean addSpace) {
        return new Candidate(text, text, group, null, null, null, addSpace);
    }
}
