package dev.tracevault.cli.server;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FederationOptions;
import dev.tracevault.cli.options.GeoOption;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.cli.query.ReportFolders;
import dev.tracevault.http.api.Api;
import dev.tracevault.http.api.ApiSettings;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.query.internal.duckdb.DuckDbMemory;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.vault.Vault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the API: its limits, auditing, and the reports and databases that its queries can use. */
public final class ApiOptions {
    private static final long DEFAULT_QUERY_BYTES = 2_000_000_000L;
    private static final int QUERIES_AT_ONCE = 4;

    @Option(
            names = "--query-timeout",
            paramLabel = "TIME",
            description = "The longest that a served query may run (default: 60s).")
    private String timeout = "60s";

    @Option(
            names = "--query-memory",
            paramLabel = "SIZE",
            description =
                    "The memory of each served query (default: 2G, or less to fit --memory). Up to four run at once.")
    private @Nullable String memory;

    @Option(names = "--max-rows", paramLabel = "N", description = "The most rows in an answer (default: 100000).")
    private int maxRows = 100_000;

    @Option(names = "--no-audit", description = "Do not record queries and downloads in the table audit.")
    private boolean noAudit;

    @Mixin
    private ReportFolders reportFolders = new ReportFolders();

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
                        queryBytes(console),
                        maxRows,
                        threads,
                        !noAudit,
                        geoFiles,
                        detections,
                        reports(),
                        federation.isGiven() ? federation.clients(console) : null));
    }

    Map<String, Report> reports() {
        return reportFolders.load();
    }

    private long queryBytes(Console console) {
        if (memory == null) {
            return Math.min(DEFAULT_QUERY_BYTES, DuckDbMemory.share(QUERIES_AT_ONCE));
        }
        long asked = Quantities.bytes("--query-memory", memory);
        long most = DuckDbMemory.share(1);
        if (asked > most) {
            console.tell("Warning: --query-memory is " + memory + ", but --memory leaves all queries together only "
                    + Units.bytes((double) most) + ", so one runs at a time, with that.");
        }
        return Math.min(asked, most);
    }
}
