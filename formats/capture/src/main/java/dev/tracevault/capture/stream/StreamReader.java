package dev.tracevault.capture.stream;

/** Takes one direction of a TCP stream in order. */
public interface StreamReader {
    void read(PayloadView segment);

    /** Called when the next bytes of the stream are missing from the capture. */
    void gap();

    /** If false, a hole is passed over at once, rather than holding later segments until it fills. */
    boolean needsOrder();
}
