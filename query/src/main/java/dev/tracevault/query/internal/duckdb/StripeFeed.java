package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.Column;
import dev.tracevault.query.internal.RowsInRange;
import dev.tracevault.vault.internal.FileReader;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.duckdb.DuckDBDataChunkWriter;

/** Feeds DuckDB the rows of one stripe that are in the query's time range. */
final class StripeFeed {
    /** The size of DuckDB's chunks. */
    private static final int BATCH_ROWS = 2048;

    private final QueryScans query;
    private final LocalDate day;
    private final List<Optional<Column>> outputs;
    private final RowsInRange inRange;
    private final FileReader reader;
    private final VectorizedRowBatch batch;
    private final VectorCopier copier;

    StripeFeed(QueryScans query, QueryScans.Stripe stripe, List<Optional<Column>> outputs, List<Column> storedOutputs) {
        this.query = query;
        this.day = stripe.file().day();
        this.outputs = outputs;
        this.inRange = new RowsInRange(stripe.file(), stripe.wanted(), storedOutputs, BATCH_ROWS);
        this.copier = new VectorCopier(inRange.selected());
        this.reader = query.open(stripe, inRange.columnsToRead());
        this.batch = reader.newBatch(BATCH_ROWS);
    }

    /** Writes the next rows into the chunk and returns how many. At the stripe's end, closes it and returns 0. */
    int fill(DuckDBDataChunkWriter chunk) {
        while (reader.next(batch)) {
            query.throwIfFailed();
            query.countRead(batch.size);
            int rows = inRange.select(batch);
            if (rows > 0) {
                copy(rows, chunk);
                return rows;
            }
        }
        query.release(reader);
        return 0;
    }

    private void copy(int rows, DuckDBDataChunkWriter chunk) {
        int stored = 0;
        for (int index = 0; index < outputs.size(); index++) {
            RawVector target = new RawVector(chunk.vector(index));
            Optional<Column> column = outputs.get(index);
            if (column.isPresent()) {
                copier.copy(column.get().type(), reader.vector(batch, stored++), rows, target);
            } else {
                copier.fill(day, rows, target);
            }
        }
    }
}
