package dev.tracevault.cluster.internal.formats;

/** An offset at which a record starts, with the state that a decoder needs to start reading there. */
public record SyncPoint(long offset, String state) {
    static final SyncPoint START = new SyncPoint(0, "");

    /** Ends the last split, which reads on until the file ends. */
    static final SyncPoint END = new SyncPoint(Long.MAX_VALUE, "");
}
