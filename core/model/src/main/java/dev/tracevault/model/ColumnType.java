package dev.tracevault.model;

/** What a column holds. Addresses are {@link #TEXT}; times are microseconds since 1970, UTC. */
public enum ColumnType {
    BOOLEAN,
    INTEGER,
    BIGINT,
    DOUBLE,
    TEXT,
    TIMESTAMP
}
