package dev.tracevault.collector.jobs;

import dev.tracevault.vault.Vault;
import java.util.function.Consumer;

/**
 * Something that the collector does after each roll.
 *
 * @param freesSpace whether it is also worth doing when a roll could not be committed
 */
public record ScheduledJob(String name, Consumer<Vault> work, boolean freesSpace) {
    public ScheduledJob(String name, Consumer<Vault> work) {
        this(name, work, false);
    }
}
