package dev.tracevault.query.internal;

import dev.tracevault.vault.Vault;
import org.jspecify.annotations.Nullable;

/** Opens the engine of a cluster. It is found through {@link java.util.ServiceLoader}. */
public interface EngineProvider {
    /**
     * The engine closes {@code geo} with itself.
     *
     * @param master where to run, or null for the provider's default
     */
    Engine open(Vault vault, GeoDatabases geo, @Nullable String master);
}
