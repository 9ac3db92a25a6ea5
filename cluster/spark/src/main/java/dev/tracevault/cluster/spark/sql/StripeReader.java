package dev.tracevault.cluster.spark.sql;

import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Stripe;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives Spark the batches of a task's stripes, one stripe after another. */
final class StripeReader implements PartitionReader<ColumnarBatch> {
    private final StripeReaderFactory factory;
    private final Iterator<Stripe> stripes;
    private final OnHeapColumnVector[] vectors;
    private final ColumnarBatch output;
    private @Nullable Batches current;

    StripeReader(StripeReaderFactory factory, List<Stripe> stripes) {
        this.factory = factory;
        this.stripes = stripes.iterator();
        this.vectors = OnHeapColumnVector.allocateColumns(
                Batches.MAX_ROWS, VaultTable.schemaOf(factory.scan().columns()));
        this.output = new ColumnarBatch(vectors);
    }

    @Override
    public boolean next() {
        while (current != null || stripes.hasNext()) {
            Batches batches =
                    current == null ? factory.scan().open(factory.grant().get(), stripes.next()) : current;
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
        Batches closing = current;
        current = null;
        if (closing != null) {
            factory.rowsRead().add(closing.takeRowsRead());
            closing.estimates().forEach(factory.estimates()::add);
            closing.close();
        }
    }

    private void copy(Batches batch) {
        for (int index = 0; index < vectors.length; index++) {
            SparkVectors.copy(
                    factory.scan().columns().get(index).type(), batch.vector(index), batch.size(), vectors[index]);
        }
        output.setNumRows(batch.size());
    }
}
