package dev.tracevault.query.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query's rows, streamed. */
public interface QueryResult extends AutoCloseable {
    List<ResultColumn> columns();

    default List<String> columnNames() {
        return ResultColumn.names(columns());
    }

    /**
     * Moves to the next row, if there is one.
     *
     * @throws TracevaultException if the query fails part of the way through
     */
    boolean next();

    /** The current row's value in a column, counted from 0. The column's {@link ResultType} tells its Java class. */
    @Nullable
    Object value(int index);

    /** The current row's values, in the order of the columns. */
    default List<@Nullable Object> values() {
        return IntStream.range(0, columns().size()).mapToObj(this::value).toList();
    }

    /** Whether a limit cut off further rows. Ask only after reading all rows. */
    default boolean isTruncated() {
        return false;
    }

    /**
     * The reasons why the result is partial or approximate, if it is, which must be shown with the rows. Ask only after reading
     * all rows.
     */
    default List<String> notes() {
        return List.of();
    }

    @Override
    void close();
}
