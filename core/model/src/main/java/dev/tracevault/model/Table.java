package dev.tracevault.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table's name and columns. Each starts with {@link #TS}, {@link #SENSOR} and {@link #SOURCE_ID}.
 *
 * @param isReference whether a user defined it, in which case {@code ts} is only the time of loading
 */
public record Table(String name, String description, List<Column> columns, boolean isReference) {
    public static final Column TS = new Column(0, "ts", ColumnType.TIMESTAMP, Protection.NONE, "When it began, in UTC");
    public static final Column SENSOR = new Column(
            1, "sensor", ColumnType.TEXT, Protection.ADDRESSES, "Where it was observed, as given to --sensor");
    public static final Column SOURCE_ID =
            new Column(2, "source_id", ColumnType.BIGINT, Protection.NONE, "The input it came from; joins sources");

    public Table {
        columns = List.copyOf(columns);
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** The table as SQL shows it. */
    public Table withoutInternalColumns() {
        return new Table(
                name,
                description,
                columns.stream().filter(column -> !column.isInternal()).toList(),
                isReference);
    }

    /** Numbers columns in the order they are declared. Stored files name their columns, so that order may change. */
    public static final class Builder {
        private final List<Column> columns = new ArrayList<>(List.of(TS, SENSOR, SOURCE_ID));

        public Column add(String name, ColumnType type, String description) {
            return add(name, type, Protection.NONE, description);
        }

        public Column add(String name, ColumnType type, Protection protection, String description) {
            Column column = new Column(columns.size(), name, type, protection, description);
            columns.add(column);
            return column;
        }

        public Column address(String name, String description) {
            return add(name, ColumnType.TEXT, Protection.ADDRESSES, description);
        }

        /** For a table of which only {@code ts} is in clear. */
        public Builder encryptingCommonColumns() {
            columns.replaceAll(column -> column.equals(TS) ? column : column.protectedAs(Protection.CONTENT));
            return this;
        }

        /** A builder that starts with the columns declared so far. */
        public Builder copy() {
            Builder copy = new Builder();
            copy.columns.clear();
            copy.columns.addAll(columns);
            return copy;
        }

        public Table build(String name, String description) {
            return new Table(name, description, columns, false);
        }
    }
}
