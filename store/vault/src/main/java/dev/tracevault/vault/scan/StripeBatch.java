package dev.tracevault.vault.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.FileReader;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;

/** Reads a stripe's stored rows. Its vectors are refilled, never replaced. */
final class StripeBatch extends StoredBatch {
    private final FileReader reader;
    private final VectorizedRowBatch batch;

    /** Starts reading these columns from the row groups that may pass the filter. */
    StripeBatch(FileReader reader, List<Column> columns, Filter wanted, int capacity) {
        super(columns);
        this.reader = reader;
        // Skip the columns that are entirely NULL, as ORC takes nearly as long to read NULLs as values.
        List<Column> read = columns.stream()
                .filter(column -> !reader.hasSeveralRowGroups() || reader.mayHaveValues(column))
                .toList();
        this.batch =
                reader.start(read, reader.hasSeveralRowGroups() ? RowGroups.searchFor(wanted, read) : null, capacity);

        for (Column column : columns) {
            byIndex[column.index()] =
                    read.contains(column) ? batch.cols[read.indexOf(column)] : allNull(column, capacity);
        }
        if (columns.contains(Flows.DIRECTION)
                && !reader.has(Flows.DIRECTION)
                && Flows.EXPORTED_COUNTERS.stream().anyMatch(reader::mayHaveValues)) {
            BytesColumnVector unknown = new BytesColumnVector(1);
            unknown.initBuffer();
            unknown.fill(Flows.UNKNOWN_DIRECTION.getBytes(UTF_8));
            byIndex[Flows.DIRECTION.index()] = unknown;
        }
    }

    @Override
    boolean next() {
        firstRow = reader.nextRowNumber();
        size = reader.next(batch) ? batch.size : 0;
        return size > 0;
    }

    @Override
    long epochDay() {
        return reader.file().day().toEpochDay();
    }

    @Override
    void close() {
        reader.close();
    }

    private static ColumnVector allNull(Column column, int capacity) {
        ColumnVector vector = FileReader.newBatch(List.of(column), capacity).cols[0];
        vector.noNulls = false;
        vector.isRepeating = true;
        vector.isNull[0] = true;
        return vector;
    }
}
