package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.Column;
import dev.tracevault.vault.scan.BatchReader;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.duckdb.DuckDBDataChunkWriter;
import org.jspecify.annotations.Nullable;

/** One thread's position in a {@link TableScan}. */
final class ScanCursor {
    private final VectorCopier copier = new VectorCopier();
    private @Nullable BatchReader part;
    private @Nullable BiFunction<BatchReader, Integer, ColumnVector> vectors;

    /** Writes the next rows into the chunk and returns how many; 0 only at the end of the scan. */
    int fill(TableScan table, DuckDBDataChunkWriter chunk) {
        BatchReader batch = part;
        while (batch == null || !table.query().advance(batch)) {
            batch = table.nextPart();
            part = batch;
            if (batch == null) {
                return 0;
            }
        }
        if (vectors == null) {
            vectors = table.query().newVectorSource(table);
        }
        List<Column> columns = table.scan().columns();
        for (int index = 0; index < columns.size(); index++) {
            copier.copy(
                    columns.get(index).type(),
                    vectors.apply(batch, index),
                    batch.size(),
                    new RawVector(chunk.vector(index)));
        }
        return batch.size();
    }
}
