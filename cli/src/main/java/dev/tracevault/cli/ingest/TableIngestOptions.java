package dev.tracevault.cli.ingest;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.ingest.table.DecimalMark;
import dev.tracevault.ingest.table.TableOptions;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.text.DateOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code ingest} that concern reference tables. */
final class TableIngestOptions {
    private enum Dates {
        DMY,
        MDY;

        DateOrder order() {
            return this == DMY ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST;
        }
    }

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Load CSV, TSV, JSON Lines or a list as this reference table.")
    private @Nullable String name;

    @Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The line of the table's header (default: inferred).")
    private @Nullable Integer headerLine;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "The columns of a table that has no header.")
    private List<String> columns = new ArrayList<>();

    @Option(names = "--text", paramLabel = "COLUMN", split = ",", description = "The table's columns to keep as text.")
    private List<String> textColumns = new ArrayList<>();

    @Option(names = "--dates", paramLabel = "dmy|mdy", description = "How to read 01/02/2026 in a table.")
    private @Nullable Dates dates;

    @Option(names = "--decimal", paramLabel = "point|comma", description = "The decimal mark of a table's numbers.")
    private @Nullable DecimalMark decimal;

    /** Empty unless a table is to be loaded. */
    Optional<TableOptions> value(boolean replace) {
        if (name == null) {
            if (headerLine != null
                    || !columns.isEmpty()
                    || !textColumns.isEmpty()
                    || dates != null
                    || decimal != null) {
                throw new UsageException("--header-line, --columns, --text, --dates and --decimal need --table");
            }
            return Optional.empty();
        }
        if (headerLine != null && !columns.isEmpty()) {
            throw new UsageException("--columns is for files without a header, so it cannot go with --header-line");
        }
        return Optional.of(new TableOptions(
                checked(name.toLowerCase(Locale.ROOT)),
                replace,
                headerLine,
                columns,
                textColumns,
                dates == null ? null : dates.order(),
                decimal));
    }

    private static String checked(String name) {
        if (!ReferenceTables.NAME.matcher(name).matches()) {
            throw new UsageException("--table takes a name of up to 63 letters (a to z), digits and underscores that"
                    + " starts with a letter, not '" + name + "'");
        }
        if (Tables.ALL.stream().anyMatch(table -> table.name().equals(name) && !Tables.ADDED_LATER.contains(table))) {
            throw new UsageException(name + " is a built-in table; give --table another name");
        }
        return name;
    }
}
