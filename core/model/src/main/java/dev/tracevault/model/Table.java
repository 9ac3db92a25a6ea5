package dev.tracevault.model;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A table's declaration, from which storage, expiry and filters learn how to treat its rows. Every table starts with
 * {@link #TS}, {@link #SENSOR} and {@link #SOURCE_ID}.
 *
 * @param description what one row stands for
 * @param endTime the column that says when a row ended; empty if each row is an instant
 * @param defaultIpProtocol the IP protocol of the rows that store none
 */
public record Table(
        String name,
        String description,
        TableKind kind,
        List<Column> columns,
        Optional<Column> endTime,
        Map<ColumnRole, List<Column>> columnsByRole,
        OptionalInt defaultIpProtocol) {
    public static final Column TS =
            new Column(0, "ts", ColumnType.TIMESTAMP, Protection.NONE, "When the event began, in UTC");
    public static final Column SENSOR = new Column(
            1, "sensor", ColumnType.TEXT, Protection.ADDRESSES, "Where the event was observed, as given to --sensor");
    public static final Column SOURCE_ID = new Column(
            2, "source_id", ColumnType.BIGINT, Protection.NONE, "The input that the row came from; joins to sources");

    /** The name that users see for every table's {@link #endTime}. */
    public static final String END_TIME_NAME = "end_ts";

    public Table {
        columns = List.copyOf(columns);
        columnsByRole = Map.copyOf(columnsByRole);
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    public List<Column> columnsWith(ColumnRole role) {
        return columnsByRole.getOrDefault(role, List.of());
    }

    public boolean isReference() {
        return kind == TableKind.REFERENCE;
    }

    /** The table as SQL shows it. */
    public Table withoutInternalColumns() {
        return withColumns(
                columns.stream().filter(column -> !column.isInternal()).toList());
    }

    public Table withColumns(List<Column> others) {
        return new Table(name, description, kind, others, endTime, columnsByRole, defaultIpProtocol);
    }

    public Table withName(String other) {
        return new Table(other, description, kind, columns, endTime, columnsByRole, defaultIpProtocol);
    }

    /** It is written out for the same reason as {@link Column#equals}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Table that
                        && name.equals(that.name)
                        && description.equals(that.description)
                        && kind == that.kind
                        && columns.equals(that.columns)
                        && endTime.equals(that.endTime)
                        && columnsByRole.equals(that.columnsByRole)
                        && defaultIpProtocol.equals(that.defaultIpProtocol));
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    /** Numbers columns in the order they are declared. Stored files name their columns, so that order may change. */
    public static final class Builder {
        private final List<Column> columns = new ArrayList<>(List.of(TS, SENSOR, SOURCE_ID));
        private final Map<ColumnRole, List<Column>> columnsByRole = new EnumMap<>(ColumnRole.class);
        private Optional<Column> endTime = Optional.empty();
        private OptionalInt defaultIpProtocol = OptionalInt.empty();

        public Column add(String name, ColumnType type, String description) {
            return add(name, type, Protection.NONE, description);
        }

        public Column add(String name, ColumnType type, Protection protection, String description) {
            return append(new Column(columns.size(), name, type, protection, description));
        }

        public Column address(String name, String description) {
            return add(name, ColumnType.TEXT, Protection.ADDRESSES, description);
        }

        /** Adds the column that says when a row ended. A row expires only once that time has passed. */
        public Column endTime(String description) {
            return endTime(Protection.NONE, description);
        }

        public Column endTime(Protection protection, String description) {
            Column column = add(END_TIME_NAME, ColumnType.TIMESTAMP, protection, description);
            endTime = Optional.of(column);
            return column;
        }

        /** Adds a column that gives away the values of others, and is therefore encrypted whenever they are. */
        public Column addRevealing(String name, ColumnType type, List<Column> reveals, String description) {
            return append(new Column(columns.size(), name, type, Protection.NONE, description, false, reveals));
        }

        /** Adds a text column that is hidden from SQL. */
        public Column addInternal(String name, List<Column> reveals, String description) {
            return append(
                    new Column(columns.size(), name, ColumnType.TEXT, Protection.NONE, description, true, reveals));
        }

        /** Says which columns have a role, so that the filters for that role apply to the table. */
        public Builder role(ColumnRole role, Column... withRole) {
            columnsByRole.put(role, List.of(withRole));
            return this;
        }

        public Builder defaultIpProtocol(int protocol) {
            defaultIpProtocol = OptionalInt.of(protocol);
            return this;
        }

        /** Encrypts {@code sensor} and {@code source_id} under the content key, which leaves only {@code ts} in clear. */
        public Builder encryptingCommonColumns() {
            columns.replaceAll(column -> column.equals(TS) ? column : column.protectedAs(Protection.CONTENT));
            return this;
        }

        /** A builder that starts with everything declared so far. */
        public Builder copy() {
            Builder copy = new Builder();
            copy.columns.clear();
            copy.columns.addAll(columns);
            copy.columnsByRole.putAll(columnsByRole);
            copy.endTime = endTime;
            copy.defaultIpProtocol = defaultIpProtocol;
            return copy;
        }

        public Table build(String name, TableKind kind, String description) {
            return new Table(name, description, kind, columns, endTime, columnsByRole, defaultIpProtocol);
        }

        private Column append(Column column) {
            columns.add(column);
            return column;
        }
    }
}
