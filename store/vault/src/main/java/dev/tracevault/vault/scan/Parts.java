package dev.tracevault.vault.scan;

/** Says, for each row of a batch that a scan gives, which part of which stored row it is. */
final class Parts {
    final int[] rows;
    final boolean[] isReverse;

    // Filled only where rows are cut.
    final long[] starts;
    final long[] ends;

    /** By the counter's place in {@link Shape#counters}, and then by part. */
    final long[][] counts;

    final boolean areCut;
    int size;

    /** True while they are the stored batch's rows, all of them and unchanged. */
    boolean areStoredRows;

    Parts(int capacity, int counters, boolean areCut) {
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
