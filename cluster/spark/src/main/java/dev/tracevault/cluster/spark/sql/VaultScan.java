package dev.tracevault.cluster.spark.sql;

import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.view.View;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;

/** One pass over a view. It is a record because Spark reuses a shuffle only if the scans under it are equal. */
record VaultScan(SparkScans scans, View view, Scan scan) implements Batch, SupportsReportStatistics {
    private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    @Override
    public StructType readSchema() {
        return VaultTable.schemaOf(scan.columns());
    }

    @Override
    public String description() {
        return view.qualifiedName();
    }

    @Override
    public String toString() {
        return description();
    }

    @Override
    public Statistics estimateStatistics() {
        return new Size(OptionalLong.of(rows() * bytesPerRow()), OptionalLong.of(rows()));
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return scans.packer().pack(scans.partsOf(this), bytesPerRow()).toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return scans.readerFactoryOf(this);
    }

    private long rows() {
        return scans.planner().files(view, scan.conditions()).stream()
                .mapToLong(DataFile::rows)
                .sum();
    }

    private int bytesPerRow() {
        return Math.max(1, readSchema().defaultSize());
    }
}
