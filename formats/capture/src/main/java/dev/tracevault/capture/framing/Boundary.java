package dev.tracevault.capture.framing;

/** The offset at which a record starts, and the framing that the file's headers so far give for reading it. */
public record Boundary(long offset, Framing framing) {}
