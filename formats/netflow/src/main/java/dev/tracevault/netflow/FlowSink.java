package dev.tracevault.netflow;

/** Where decoded flows go. */
public interface FlowSink {
    /** Adds a flow, which the decoder has filled in by the time that it next calls this or returns. */
    Flow append();
}
