package dev.tracevault.ingest.distributed;

import java.io.Serializable;

/** An offset at which a record starts, with the state that a reader needs to begin there. */
record Mark(long offset, String state) implements Serializable {}
