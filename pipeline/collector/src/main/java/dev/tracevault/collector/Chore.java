package dev.tracevault.collector;

import dev.tracevault.vault.Vault;
import java.util.function.Consumer;

/**
 * Something that the collector does after each roll.
 *
 * @param freesSpace whether it is also worth doing when a roll could not be committed
 */
public record Chore(String name, Consumer<Vault> work, boolean freesSpace) {
    public Chore(String name, Consumer<Vault> work) {
        this(name, work, false);
    }
}
