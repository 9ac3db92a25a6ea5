package dev.tracevault.query.internal.report;

import java.util.List;

/**
 * Columns whose values repeat in every row with the same {@code key}, so that a table can print them once, below its
 * rows. If the result has no column {@code key}, they repeat in all rows.
 */
public record Summary(String key, List<String> columns) {}
