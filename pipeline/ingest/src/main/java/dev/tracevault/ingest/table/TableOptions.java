package dev.tracevault.ingest.table;

import dev.tracevault.text.DateOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which reference table to load, and what the user has said about its files. Null leaves a thing to be inferred.
 *
 * @param columns the names for files that have no header; empty if they may have one
 * @param textColumns those that stay text whatever they hold
 */
public record TableOptions(
        String name,
        boolean replace,
        @Nullable Integer headerLine,
        List<String> columns,
        List<String> textColumns,
        @Nullable DateOrder dates,
        @Nullable DecimalMark decimal) {}
