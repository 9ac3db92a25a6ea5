package dev.tracevault.query.internal.report;

import java.util.List;

/** Columns that are the same in all rows with one value of {@code key}, or in all rows if there is no such column. */
public record Summary(String key, List<String> columns) {}
