package dev.tracevault.cli.install;

import dev.tracevault.cli.Tracevault;
import dev.tracevault.cli.command.NativeLibraries;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;

/** Runs the everyday commands in a scratch folder, so that the launcher can archive the classes they load. */
public final class TrainingRun {
    private static final String QUERY = "SELECT src_ip, min(ts), sum(bytes), avg(packets) FROM flows"
            + " WHERE ts > '2000-01-01' AND in_subnet(src_ip, '192.0.2.0/24') GROUP BY 1";

    private TrainingRun() {}

    public static void main(String[] arguments) {
        Path scratch = Path.of(arguments[0]);
        Map<String, String> environment = Map.of(
                "TRACEVAULT_VAULT", scratch.resolve("trained").toString(),
                "TRACEVAULT_KEYSTORE", scratch.resolve("keystore").toString());
        Console.Terminal terminal = new Console.Terminal(false, true, true, 80);
        Console console = Console.of(InputStream.nullInputStream(), System.out, System.err, terminal, environment);
        String capture = scratch.resolve("demo-office.pcap").toString();

        NativeLibraries.use();
        EmbeddedEngine.preload();
        run(console, "demo", "--dir", scratch.toString());
        run(console, "ingest", capture);
        run(console, "ingest", capture);
        run(console, "status");
        run(console, "verify");
        run(console, "report", "top");
        run(console, "report", "top", "--from", "2000-01-01", "--host", "192.0.2.0/24");
        run(console, "report", "host", "192.0.2.15");
        run(console, "search", "192.0.2.15");
        run(console, "search", "example.com", "--summary");
        for (Format format : Format.values()) {
            run(console, "sql", "--format", format.toString(), QUERY);
        }
        // This command may fail, because the cluster's installation has no federation planner and a sandbox may have no
        // loopback.
        Tracevault.run(console, "peer", "demo");
        run(console, "--help");
        run(console, "--version");
        System.exit(0);
    }

    private static void run(Console console, String... arguments) {
        int status = Tracevault.run(console, arguments);
        if (status != 0) {
            System.exit(status);
        }
    }
}
