package dev.tracevault.vault.scan;

/** Maps each row of a scan's batch to the stored row, direction and time span that it comes from. */
final class RowParts {
    final int[] rows;
    final boolean[] isReverse;

    // The times and counts are filled only if rows are cut.
    final long[] starts;
    final long[] ends;

    /** Indexed first by the counter's position in {@link Shape#counters}, and then by part. */
    final long[][] counts;

    final boolean areCut;
    final boolean mayHaveReverse;
    int size;

    /** Whether the parts are exactly the stored batch's rows, so that its vectors can be used as they are. */
    boolean areStoredRows;

    RowParts(int capacity, int counters, boolean areCut, boolean mayHaveReverse) {
        this.mayHaveReverse = mayHaveReverse;
        this.areCut = areCut;
        this.rows = new int[capacity];
        this.isReverse = new boolean[capacity];
        this.starts = new long[areCut ? capacity : 0];
        this.ends = new long[starts.length];
        this.counts = new long[counters][starts.length];
    }

    boolean hasRoom() {
        return size < rows.length;
    }

    void add(int row, boolean reverse) {
        rows[size] = row;
        isReverse[size++] = reverse;
    }
}
