package dev.tracevault.ingest;

/** Is told how far an ingest has read, by one thread at a time. */
public interface Progress {
    Progress NONE = (doneBytes, totalBytes) -> {};

    /** The total is -1 when an input is a pipe. */
    void advanced(long doneBytes, long totalBytes);
}
