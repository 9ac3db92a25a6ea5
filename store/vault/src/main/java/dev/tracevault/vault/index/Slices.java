package dev.tracevault.vault.index;

import dev.tracevault.model.scope.Bounds;

/**
 * Says where in a file a value is. The rows are divided into 32 slices, of which the last takes all that remain, and a
 * set of slices is an int with a bit for each.
 */
public final class Slices {
    static final int ALL = -1;

    /** The bits that {@link #encode} gives. */
    static final int CODE_BITS = 10;

    private static final int ROWS = 16_384;
    private static final int LAST = Integer.SIZE - 1;

    private Slices() {}

    /** The slices of a run of at least one row. */
    public static int ofRows(long firstRow, int count) {
        return between((int) Math.min(LAST, firstRow / ROWS), (int) Math.min(LAST, (firstRow + count - 1) / ROWS));
    }

    /** The numbers of the rows from the first of these slices to the last. */
    static Bounds rowsOf(int slices) {
        int last = lastOf(slices);
        return new Bounds(
                (long) Integer.numberOfTrailingZeros(slices) * ROWS,
                last == LAST ? Long.MAX_VALUE : (last + 1L) * ROWS - 1);
    }

    /** Keeps only the first slice and the last. The number is small if they are close, as a rare value's are. */
    static int encode(int slices) {
        int first = Integer.numberOfTrailingZeros(slices);
        return first + Integer.SIZE * (lastOf(slices) - first);
    }

    static int decode(long code) {
        int first = (int) code & LAST;
        return between(first, first + ((int) code / Integer.SIZE));
    }

    private static int between(int first, int last) {
        return (ALL << first) & (ALL >>> (LAST - last));
    }

    private static int lastOf(int slices) {
        return LAST - Integer.numberOfLeadingZeros(slices);
    }
}
