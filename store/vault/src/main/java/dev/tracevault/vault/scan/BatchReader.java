package dev.tracevault.vault.scan;

import java.util.Set;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;

/**
 * The rows of one {@link ScanPart}, a batch at a time. A batch is a vector for each of the scan's columns: long (BOOLEAN,
 * INTEGER, BIGINT), double, bytes or timestamp. Not thread-safe.
 */
public interface BatchReader extends AutoCloseable {
    /** Moves to the next batch, which is never empty; false at the end. */
    boolean next();

    int size();

    /** The values of the column at this index in the scan's list of columns. */
    ColumnVector vector(int place);

    /** Returns a view of one row, which is valid until the next batch. */
    Row row(int index);

    /** How many stored rows have been read, or taken from a summary, since the last call. */
    long takeRowsRead();

    /** The reasons why the rows so far are not exact. */
    Set<Estimate> estimates();

    @Override
    void close();
}
