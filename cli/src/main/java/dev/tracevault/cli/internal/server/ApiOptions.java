package dev.tracevault.cli.internal.server;

import dev.tracevault.cli.internal.command.UsageException;
import dev.tracevault.cli.internal.options.FederationOptions;
import dev.tracevault.cli.internal.options.GeoOption;
import dev.tracevault.cli.internal.options.Quantities;
import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.server.internal.api.Api;
import dev.tracevault.server.internal.api.ApiSettings;
import dev.tracevault.vault.internal.Vault;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The limits of served queries. */
public final class ApiOptions {
    @Option(
            names = "--query-timeout",
            paramLabel = "TIME",
            description = "The longest that a served query may run (default: 60s).")
    private String timeout = "60s";

    @Option(
            names = "--query-memory",
            paramLabel = "SIZE",
            description = "The memory of each served query (default: 2G). Four run at once.")
    private String memory = "2G";

    @Option(names = "--max-rows", paramLabel = "N", description = "The most rows in an answer (default: 100000).")
    private int maxRows = 100_000;

    @Option(names = "--no-audit", description = "Do not record queries and downloads in the table audit.")
    private boolean noAudit;

    @Mixin
    private GeoOption geo = new GeoOption();

    @Mixin
    private FederationOptions federation = new FederationOptions();

    public Api api(Console console, Vault vault, int threads, Detections detections) {
        if (maxRows < 1) {
            throw new UsageException("--max-rows must be at least 1");
        }
        List<Path> geoFiles = geo.files(console);
        GeoDatabases.open(geoFiles).close();
        if (!noAudit) {
            AuditTrail.requireWritable(vault);
        }
        return new Api(
                vault,
                new ApiSettings(
                        Quantities.duration("--query-timeout", timeout),
                        Quantities.bytes("--query-memory", memory),
                        maxRows,
                        threads,
                        !noAudit,
                        geoFiles,
                        detections,
                        federation.isGiven() ? federation.clients(console) : null));
    }
}
