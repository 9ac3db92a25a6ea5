package dev.tracevault.cluster.internal.formats;

/** Where a record starts, with what the file has said before then about how to read it. */
public record SyncPoint(long offset, String state) {
    static final SyncPoint START = new SyncPoint(0, "");

    /** Ends the last split, which reads on until the file ends. */
    static final SyncPoint END = new SyncPoint(Long.MAX_VALUE, "");
}
