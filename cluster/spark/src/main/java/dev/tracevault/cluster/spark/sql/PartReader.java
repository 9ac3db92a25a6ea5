package dev.tracevault.cluster.spark.sql;

import dev.tracevault.vault.scan.BatchReader;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.ScanPart;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives Spark the batches of a task's parts, one part after another. */
final class PartReader implements PartitionReader<ColumnarBatch> {
    private final PartReaderFactory factory;
    private final Iterator<ScanPart> parts;
    private final OnHeapColumnVector[] vectors;
    private final ColumnarBatch output;
    private @Nullable BatchReader current;

    PartReader(PartReaderFactory factory, List<ScanPart> parts) {
        this.factory = factory;
        this.parts = parts.iterator();
        this.vectors = OnHeapColumnVector.allocateColumns(
                Batches.MAX_ROWS, VaultTable.schemaOf(factory.scan().columns()));
        this.output = new ColumnarBatch(vectors);
    }

    @Override
    public boolean next() {
        while (current != null || parts.hasNext()) {
            BatchReader batches = current == null
                    ? parts.next().open(factory.scan(), factory.grant().get(), TaskContext.get()::killTaskIfInterrupted)
                    : current;
            current = batches;
            if (batches.next()) {
                copy(batches);
                return true;
            }
            close();
        }
        return false;
    }

    @Override
    public ColumnarBatch get() {
        return output;
    }

    @Override
    public void close() {
        BatchReader closing = current;
        current = null;
        if (closing != null) {
            factory.rowsRead().add(closing.takeRowsRead());
            closing.estimates().forEach(factory.estimates()::add);
            closing.close();
        }
    }

    private void copy(BatchReader batch) {
        for (int index = 0; index < vectors.length; index++) {
            SparkVectors.copy(
                    factory.scan().columns().get(index).type(), batch.vector(index), batch.size(), vectors[index]);
        }
        output.setNumRows(batch.size());
    }
}
