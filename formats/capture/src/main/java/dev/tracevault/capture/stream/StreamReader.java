package dev.tracevault.capture.stream;

/** Takes one direction of a TCP stream in order. */
public interface StreamReader {
    void read(PayloadView segment);

    /** Bytes that it would have been given next are missing. */
    void gap();

    /** If false, a hole is passed over at once, rather than holding later segments until it fills. */
    boolean needsOrder();
}
