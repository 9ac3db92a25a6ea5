package dev.tracevault.federation.net;

/** A message between peers. Each implementation is a record that {@code Protocol} lists. */
public interface Message {}
