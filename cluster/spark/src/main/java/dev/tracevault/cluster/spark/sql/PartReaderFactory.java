package dev.tracevault.cluster.spark.sql;

import dev.tracevault.cluster.spark.EncryptedBroadcast;
import dev.tracevault.vault.VaultGrant;
import dev.tracevault.vault.scan.Estimate;
import dev.tracevault.vault.scan.Scan;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.LongAccumulator;

/** Everything that a scan's tasks need to read their parts. Spark sends it to each task. */
record PartReaderFactory(
        EncryptedBroadcast<VaultGrant> grant,
        Scan scan,
        LongAccumulator rowsRead,
        CollectionAccumulator<Estimate> estimates)
        implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition task) {
        return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
        return new PartReader(this, ((TaskPacker.Task) task).parts());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
        throw new UnsupportedOperationException("parts are read as columns");
    }
}
