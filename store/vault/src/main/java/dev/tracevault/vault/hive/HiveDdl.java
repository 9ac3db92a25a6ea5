package dev.tracevault.vault.hive;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the statements that declare a vault's tables, in the SQL that Hive and Spark share. Running them again adds
 * the partitions of new days.
 */
public final class HiveDdl {
    /**
     * Hive's shells split statements at semicolons and expand ${...} even within quotes, so these characters are
     * escaped.
     */
    private static final Pattern UNSAFE_IN_QUOTES = Pattern.compile("['\\\\;$\\p{Cntrl}]");

    private HiveDdl() {}

    /** Each statement ends in a semicolon. */
    public static List<String> statements(String database, List<HiveTable> tables) {
        List<String> statements = new ArrayList<>(List.of("CREATE DATABASE IF NOT EXISTS " + name(database) + ";"));
        for (HiveTable table : tables) {
            String name = name(database) + "." + name(table.name());
            statements.add(create(name, table));
            if (!table.days().isEmpty()) {
                statements.add(table.days().stream()
                        .map(day -> "\n  PARTITION (" + name(HiveTable.DAY.name()) + " = '" + day + "')")
                        .collect(Collectors.joining("", "ALTER TABLE " + name + " ADD IF NOT EXISTS", ";")));
            }
        }
        return statements;
    }

    private static String create(String name, HiveTable table) {
        return String.join(
                "\n",
                "CREATE EXTERNAL TABLE IF NOT EXISTS " + name
                        + list(table.columns().stream().map(HiveDdl::field)),
                "COMMENT " + text(table.comment()),
                "PARTITIONED BY (" + field(HiveTable.DAY) + ")",
                "STORED AS ORC",
                "LOCATION " + text(table.location()),
                "TBLPROPERTIES"
                        + list(table.properties().entrySet().stream()
                                .map(property -> text(property.getKey()) + " = " + text(property.getValue())))
                        + ";");
    }

    private static String list(Stream<String> items) {
        return items.collect(Collectors.joining(",\n  ", " (\n  ", ")"));
    }

    private static String field(HiveTable.Field field) {
        return name(field.name()) + " " + field.type() + " COMMENT " + text(field.comment());
    }

    private static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static String text(String text) {
        return "'"
                + UNSAFE_IN_QUOTES
                        .matcher(text)
                        .replaceAll(unsafe -> Matcher.quoteReplacement(String.format(
                                Locale.ROOT, "\\%03o", (int) unsafe.group().charAt(0))))
                + "'";
    }
}
