package dev.tracevault.server.internal.collect;

import dev.tracevault.vault.internal.Vault;
import java.util.function.Consumer;

/** Something that the collector does after each roll. If it fails, that is reported and it is tried again after the next. */
public record Chore(String name, Consumer<Vault> work) {}
