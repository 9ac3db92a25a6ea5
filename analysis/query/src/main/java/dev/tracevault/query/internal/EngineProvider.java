package dev.tracevault.query.internal;

import dev.tracevault.vault.Vault;
import org.jspecify.annotations.Nullable;

/**
 * Opens an engine that runs on a cluster. It is found through {@link java.util.ServiceLoader}, so that no other module
 * depends on Spark.
 */
public interface EngineProvider {
    /**
     * Opens an engine, which takes over closing {@code geo}.
     *
     * @param master the cluster's master URL, or null for the provider's default
     */
    Engine open(Vault vault, GeoDatabases geo, @Nullable String master);
}
