package dev.tracevault.cli.command;

import dev.tracevault.keys.internal.Signer;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.file.OrcFormat;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Loads what a query will need on a second core, while the first parses the arguments and opens the vault. */
public final class QueryPreloading {
    private QueryPreloading() {}

    public static void start() {
        Thread loader = new Thread(QueryPreloading::load, "preloading");
        loader.setDaemon(true);
        // Whatever fails here fails again where it is needed, on a thread that can tell the user.
        loader.setUncaughtExceptionHandler((thread, failure) -> {});
        loader.start();
    }

    /** In the order in which they are needed. */
    private static void load() {
        EmbeddedEngine.preload();
        Signer.preload();

        SecretKey.preload();
        try {
            OrcFormat.preload();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
