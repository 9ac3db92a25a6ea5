package dev.tracevault.vault.summary;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.scan.BatchReader;
import dev.tracevault.vault.scan.Vectors;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.jspecify.annotations.Nullable;

/** Adds batches of rows to {@link Sums}. Not thread-safe. */
final class RowAdder {
    private final List<Column> dimensions;
    private final long windowMicros;
    private final boolean marksContinued;
    private final int[] places;
    private final int bytesPlace;
    private final int packetsPlace;
    private final int wholeStartPlace;
    private final int width;
    private long[] keys = {};

    /**
     * @param columns the columns of the batches. If they include {@code whole_ts}, continued flows are summed apart
     * @param windowMicros if not 0, {@code ts} is rounded down to a multiple of it
     */
    RowAdder(List<Column> columns, List<Column> dimensions, long windowMicros, boolean marksContinued) {
        List<String> names = columns.stream().map(Column::name).toList();
        this.dimensions = dimensions;
        this.windowMicros = windowMicros;
        this.marksContinued = marksContinued;
        this.places = dimensions.stream().mapToInt(columns::indexOf).toArray();
        this.bytesPlace = names.indexOf(Traffic.BYTES.name());
        this.packetsPlace = names.indexOf(Traffic.PACKETS.name());
        this.wholeStartPlace = columns.indexOf(Traffic.WHOLE_TS);
        this.width = dimensions.size() + 1;
    }

    void add(BatchReader batch, Sums sums) {
        int rows = batch.size();
        if (keys.length < rows * width) {
            keys = new long[rows * width];
        }
        Arrays.fill(keys, 0, rows * width, 0);
        for (int dimension = 0; dimension < places.length; dimension++) {
            fillKeys(dimension, batch.vector(places[dimension]), rows, sums.texts);
        }
        if (marksContinued) {
            ColumnVector wholeStarts = batch.vector(wholeStartPlace);
            for (int row = 0; row < rows; row++) {
                keys[row * width] |= Vectors.longAt(wholeStarts, row, 0) < keys[row * width + 1] ? Sums.CONTINUED : 0;
            }
        }
        ColumnVector bytes = bytesPlace < 0 ? null : batch.vector(bytesPlace);
        ColumnVector packets = packetsPlace < 0 ? null : batch.vector(packetsPlace);
        for (int row = 0; row < rows; row++) {
            long rowBytes = counter(bytes, row, Sums.NULL_BYTES);
            long rowPackets = counter(packets, row, Sums.NULL_PACKETS);
            sums.add(keys, row * width, rowBytes, rowPackets, 1);
        }
    }

    /** A NULL counter is summed apart from the others, because SQL's sum of nothing but NULLs is NULL. */
    private long counter(@Nullable ColumnVector vector, int row, long nullFlag) {
        if (vector == null || Vectors.isNull(vector, row)) {
            keys[row * width] |= nullFlag;
            return 0;
        }
        return ((LongColumnVector) vector).vector[Vectors.place(vector, row)];
    }

    private void fillKeys(int dimension, ColumnVector vector, int rows, TextCodes codes) {
        boolean isWindow = windowMicros > 0 && dimensions.get(dimension).equals(Table.TS);
        long value = 0;
        for (int row = 0; row < rows; row++) {
            if (Vectors.isNull(vector, row)) {
                keys[row * width] |= Sums.nullFlag(dimension);
                continue;
            }
            if (vector instanceof BytesColumnVector texts) {
                // A cut row's parts, and a constant column's rows, share their bytes.
                boolean isAsBefore = row > 0 && (texts.isRepeating || (!Vectors.isNull(texts, row - 1)
                        && texts.start[row] == texts.start[row - 1]
                        && texts.length[row] == texts.length[row - 1]
                        && texts.vector[row] == texts.vector[row - 1]));
                value = isAsBefore ? value : codes.codeOf(texts.vector[row], texts.start[row], texts.length[row]);
            } else if (isWindow) {
                long micros = Vectors.longAt(vector, row, 0);
                value = micros >= value && micros - value < windowMicros ? value : micros - micros % windowMicros;
            } else {
                value = Vectors.longAt(vector, row, 0);
            }
            keys[row * width + 1 + dimension] = value;
        }
    }
}
