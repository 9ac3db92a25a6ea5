package dev.tracevault.query.internal.duckdb;

import dev.tracevault.vault.view.Pseudonymisation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How an engine for an export differs from one for queries.
 *
 * @param pseudonymisation replaces values before the query sees them
 * @param parquetFile the only file that DuckDB may open
 */
public record ExportSettings(
        @Nullable Pseudonymisation pseudonymisation,
        @Nullable Path parquetFile) {
    static final ExportSettings NONE = new ExportSettings(null, null);
}
