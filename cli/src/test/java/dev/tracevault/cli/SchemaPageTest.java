package dev.tracevault.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.model.tables.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Generates the manual's page of tables and columns from the schema, and fails if the page is stale. */
class SchemaPageTest {
    private static final String REGENERATE = "REGENERATE=1 mvn test -pl cli -am -Dquick -Dtest=SchemaPageTest"
            + " -Dsurefire.failIfNoSpecifiedTests=false";
    private static final List<Column> COMMON = List.of(Table.TS, Table.SENSOR, Table.SOURCE_ID);

    @Test
    void thePageMatchesTheSchema() throws IOException {
        ManualPage page = ManualPage.read("docs/reference/schema.md");
        if (System.getenv("REGENERATE") != null) {
            Files.writeString(page.file(), generate());
        }
        assertThat(Files.readString(page.file()))
                .withFailMessage("%s is stale. To write it again, run:%n%s", page, REGENERATE)
                .isEqualTo(generate());
    }

    private static String generate() {
        List<Column> fromFlows = columnsOf(Traffic.TABLE).stream()
                .filter(column -> columnsOf(Flows.TABLE).stream()
                        .map(SchemaPageTest::entry)
                        .anyMatch(entry(column)::equals))
                .toList();
        return """
            <!-- SchemaPageTest generates this page. -->
            # Tables and columns

            An encrypted column's type is followed by its [key](security.md#column-keys) under the standard policy. Every table
            has `day`, the date of `ts`, and these columns:

            """
                + entries(COMMON.stream())
                + Tables.ALL.stream()
                        .map(table -> heading(table) + entries(columnsOf(table).stream()))
                        .collect(joining())
                + heading(Traffic.TABLE)
                + fromFlows.stream()
                        .map(column -> "`" + column.name() + "`")
                        .collect(joining(
                                ", ", "This [view](scope.md#the-view-traffic) takes ", " from `flows`, and adds:\n\n"))
                + entries(columnsOf(Traffic.TABLE).stream().filter(column -> !fromFlows.contains(column)));
    }

    private static List<Column> columnsOf(Table table) {
        return table.withoutInternalColumns().columns().stream()
                .filter(column -> !COMMON.contains(column))
                .toList();
    }

    private static String heading(Table table) {
        return "\n## " + table.name() + "\n\n" + table.description() + ".\n\n";
    }

    private static String entries(Stream<Column> columns) {
        return columns.map(SchemaPageTest::entry).collect(joining());
    }

    private static String entry(Column column) {
        String key = column.isEncrypted() ? ", *" + column.protection().keyName() + "*" : "";
        return "- `%s` (%s%s): %s\n".formatted(column.name(), column.type(), key, column.description());
    }
}
