package dev.tracevault.federation.net;

/** What peers send one another: a record that {@code Protocol} lists. */
public interface Message {}
