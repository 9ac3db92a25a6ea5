package dev.tracevault.cluster.internal.formats;

/** Where a record starts, with what the file has said before then about how to read it. */
public record Mark(long offset, String state) {
    static final Mark START = new Mark(0, "");

    /** Ends the last split, which reads on until the file ends. */
    static final Mark END = new Mark(Long.MAX_VALUE, "");
}
