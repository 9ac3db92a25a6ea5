package dev.tracevault.cli.query;

import dev.tracevault.cli.options.EngineOptions;
import dev.tracevault.cli.options.FormatOption;
import dev.tracevault.cli.options.GeoOption;
import dev.tracevault.cli.options.MaskOptions;
import dev.tracevault.cli.options.ThreadsOption;
import dev.tracevault.cli.options.TimeOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.EngineProvider;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.Masking;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Mixin;

/** The options of every command that runs SQL. */
final class QueryOptions {
    @Mixin
    private VaultOption vault;

    @Mixin
    private TimeOptions times;

    @Mixin
    private FormatOption output;

    @Mixin
    private ThreadsOption threads;

    @Mixin
    private EngineOptions engine;

    @Mixin
    private GeoOption geo;

    @Mixin
    private MaskOptions masks;

    Format format() {
        return output.format;
    }

    boolean isMasked() {
        return masks.value() != Masking.NONE;
    }

    TimeRange range() {
        return times.range();
    }

    QueryPrinter open(Console console) {
        TimeRange range = range();
        return new QueryPrinter(console, openEngine(console, openVault(console)), range, format());
    }

    Vault openVault(Console console) {
        return vault.open(console, masks.value());
    }

    Engine openEngine(Console console, Vault opened) {
        // The log is read while the engine starts. If that fails, the query tries again and tells the user.
        CompletableFuture<?> unused = CompletableFuture.runAsync(opened::snapshot);
        int threadCount = threads.count();
        GeoDatabases databases = GeoDatabases.open(geo.files(console));
        return engine.isSpark()
                ? EngineOptions.fromCluster(EngineProvider.class).open(opened, databases, engine.master())
                : EmbeddedEngine.open(opened, threadCount, databases);
    }
}
