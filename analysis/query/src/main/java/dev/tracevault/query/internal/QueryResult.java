package dev.tracevault.query.internal;

import java.util.List;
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

    /** Once the rows have been read: whether a limit left more out. */
    default boolean isTruncated() {
        return false;
    }

    /** Once the rows have been read: why they are not exact, if they are not. These must be shown with them. */
    default List<String> notes() {
        return List.of();
    }

    @Override
    void close();
}
