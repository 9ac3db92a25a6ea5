package dev.tracevault.cluster.spark.sql;

import dev.tracevault.model.ColumnType;
import dev.tracevault.vault.scan.Timestamps;
import dev.tracevault.vault.scan.Vectors;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;

/** Copies ORC's vectors into Spark's. */
final class SparkVectors {
    private SparkVectors() {}

    static void copy(ColumnType type, ColumnVector source, int rows, OnHeapColumnVector target) {
        target.reset();
        for (int row = 0; row < rows; row++) {
            int from = Vectors.place(source, row);
            if (!source.noNulls && source.isNull[from]) {
                target.putNull(row);
                continue;
            }
            switch (type) {
                case BOOLEAN -> target.putBoolean(row, ((LongColumnVector) source).vector[from] != 0);
                case INTEGER -> target.putInt(row, (int) ((LongColumnVector) source).vector[from]);
                case BIGINT -> target.putLong(row, ((LongColumnVector) source).vector[from]);
                case DOUBLE -> target.putDouble(row, ((DoubleColumnVector) source).vector[from]);
                case TIMESTAMP -> target.putLong(row, Timestamps.micros((TimestampColumnVector) source, from));
                case TEXT -> {
                    BytesColumnVector text = (BytesColumnVector) source;
                    target.putByteArray(row, text.vector[from], text.start[from], text.length[from]);
                }
            }
        }
    }
}
