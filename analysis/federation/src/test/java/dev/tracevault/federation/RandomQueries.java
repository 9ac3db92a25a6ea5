package dev.tracevault.federation;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Queries over the tables l and r, each with the columns k, t, n and x. */
record RandomQueries(Random random) {
    /** Every ORDER BY is a total order, so a LIMIT has only one correct result. */
    String next(boolean joins) {
        List<String> tables = joins ? List.of("l", "r") : List.of("l");
        String from = "l";
        List<String> conditions = new ArrayList<>();
        if (joins) {
            String key = pick("l.k = r.k", "r.k = l.k AND l.t = r.t", "l.k + 1 = r.k", "l.x = r.k");
            from = random.nextBoolean() ? "l, r" : "r JOIN l ON " + key;
            conditions.add(key);
            if (random.nextInt(5) == 0) {
                from += " JOIN l m ON m.k = " + (from.contains(",") ? "r.k" : "l.n");
                from = from.replace("l, r JOIN l m ON m.k = r.k", "l, r, l m");
                conditions.add("m.k = l.n AND m.n < 2");
            }
        }
        for (int more = random.nextInt(3); more > 0; more--) {
            conditions.add(condition(tables));
        }
        List<String> columns = list(3, () -> random.nextBoolean() ? number(tables) : column(tables, "t"));
        String grouping = "";
        if (random.nextInt(3) > 0) {
            columns = new ArrayList<>(
                    random.nextInt(4) == 0 ? List.of() : columns.subList(0, Math.min(2, columns.size())));
            grouping = columns.isEmpty() ? "" : " GROUP BY " + String.join(", ", columns);
            columns.addAll(list(3, () -> total(tables)));
            grouping += pick("", "", " HAVING count(*) > 2", " HAVING sum(l.n) IS NULL OR max(l.x) > 1");
        }
        List<String> positions = IntStream.rangeClosed(1, columns.size())
                .mapToObj(position -> position + pick("", " DESC", " NULLS LAST"))
                .toList();
        return "SELECT " + pick("", "", "", "DISTINCT ") + String.join(", ", columns) + " FROM " + from
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)) + grouping
                + (random.nextBoolean()
                        ? ""
                        : " ORDER BY " + String.join(", ", positions) + pick("", " LIMIT 5", " LIMIT 4 OFFSET 2"));
    }

    private String condition(List<String> tables) {
        String text = column(tables, "t");
        return "("
                + switch (random.nextInt(8)) {
                    case 0 -> condition(tables) + " OR " + condition(tables);
                    case 1 -> "NOT " + condition(tables);
                    case 2 ->
                        number(tables)
                                + pick(
                                        " IS NULL",
                                        " IS NOT NULL",
                                        " IN (1, 2, 3)",
                                        " NOT IN (0, 4)",
                                        " BETWEEN 1 AND 4.5");
                    case 3 -> text + pick(" LIKE 'a%'", " NOT LIKE '%_b'", " <> 'é'", " >= 'ab'", " IN ('a', 'ab')");
                    default ->
                        number(tables)
                                + pick(" < ", " <= ", " <> ", " > ", " >= ")
                                + (random.nextBoolean() ? number(tables) : pick("1", "2.5"));
                }
                + ")";
    }

    private String total(List<String> tables) {
        return pick(
                        "count(*)",
                        "count(%1$s)",
                        "count(DISTINCT %1$s)",
                        "count(DISTINCT %2$s)",
                        "sum(%1$s)",
                        "avg(%1$s)",
                        "min(%1$s)",
                        "max(%2$s)",
                        "count(*) * sum(%1$s)")
                .formatted(number(tables), column(tables, "t"));
    }

    private String number(List<String> tables) {
        return pick(
                        "%1$s",
                        "%1$s",
                        "%1$s",
                        "(%1$s + %2$s)",
                        "(%1$s * 2 - %2$s)",
                        "(%1$s / 4)",
                        "coalesce(%1$s, 7)",
                        "abs(-%1$s)",
                        "CASE WHEN %1$s > 2 THEN %2$s END",
                        "length(%3$s || 'x')")
                .formatted(column(tables, "k", "n", "x"), column(tables, "k", "n", "x"), column(tables, "t"));
    }

    private String column(List<String> tables, String... names) {
        return tables.get(random.nextInt(tables.size())) + "." + pick(names);
    }

    private List<String> list(int most, Supplier<String> item) {
        return Stream.generate(item).limit(1 + random.nextInt(most)).distinct().toList();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
