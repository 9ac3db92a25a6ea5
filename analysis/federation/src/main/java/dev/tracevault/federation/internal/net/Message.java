package dev.tracevault.federation.internal.net;

/** What peers send one another: a record that {@code Protocol} lists. */
public interface Message {}
