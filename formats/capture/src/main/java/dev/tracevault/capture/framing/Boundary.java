package dev.tracevault.capture.framing;

/** Where a record starts, with all that the file has said so far about how to read it. */
public record Boundary(long offset, Framing framing) {}
