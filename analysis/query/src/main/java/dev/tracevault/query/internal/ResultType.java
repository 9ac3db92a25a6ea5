package dev.tracevault.query.internal;

import dev.tracevault.model.ColumnType;

/**
 * The type of a column in a query's result, the same for every engine. Peers send a constant as its position, so new ones
 * go last.
 */
public enum ResultType {
    /** Its values are Booleans. */
    BOOLEAN,
    /** Its values are Longs, or BigIntegers if the engine's type does not fit a Long. */
    INTEGER,
    /** Its values are BigDecimals. */
    DECIMAL,
    /** Its values are Doubles. */
    DOUBLE,
    /** Its values are Strings. A SQL type that is not listed here, such as a list, is given as its text. */
    TEXT,
    /** Its values are Instants. */
    TIMESTAMP,
    /** Its values are LocalDates. */
    DATE;

    public boolean isNumeric() {
        return this == INTEGER || this == DECIMAL || this == DOUBLE;
    }

    /** The type of a table's column that stores such values. */
    public ColumnType storedType() {
        return switch (this) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INTEGER -> ColumnType.BIGINT;
            case DECIMAL, DOUBLE -> ColumnType.DOUBLE;
            case TEXT, DATE -> ColumnType.TEXT;
            case TIMESTAMP -> ColumnType.TIMESTAMP;
        };
    }
}
