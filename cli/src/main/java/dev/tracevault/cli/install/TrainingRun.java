package dev.tracevault.cli.install;

import dev.tracevault.cli.Tracevault;
import dev.tracevault.cli.command.NativeLibraries;
import dev.tracevault.cli.command.QueryPreloading;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.Vault;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs the everyday commands in a scratch folder, so that the launcher can archive the classes they load. */
public final class TrainingRun {
    private static final String QUERY = "SELECT src_ip, min(ts), sum(bytes), avg(packets) FROM flows"
            + " WHERE ts > '2000-01-01' AND in_subnet(src_ip, '192.0.2.0/24') GROUP BY 1";

    private static final String RARE_ADDRESS = "198.51.100.1";
    private static final int MANY_FLOWS = 70_000;

    private TrainingRun() {}

    public static void main(String[] arguments) throws ClassNotFoundException {
        Path scratch = Path.of(arguments[0]);
        Map<String, String> environment = Map.of(
                "TRACEVAULT_VAULT", scratch.resolve("trained").toString(),
                "TRACEVAULT_KEYSTORE", scratch.resolve("keystore").toString());
        Console.Terminal terminal = new Console.Terminal(false, true, true, 80);
        Console console = Console.of(InputStream.nullInputStream(), System.out, System.err, terminal, environment);
        String capture = scratch.resolve("demo-office.pcap").toString();

        NativeLibraries.use();
        Class.forName("dev.tracevault.cli.Main");
        QueryPreloading.start();
        run(console, "demo", "--dir", scratch.toString());
        run(console, "ingest", capture);
        run(console, "ingest", capture);
        run(console, "status");
        run(console, "verify");
        addManyFlows(scratch);
        run(console, "report", "top");
        run(console, "report", "top", "--from", "2001-01-01T01:00", "--to", "2001-01-01T01:15");
        run(console, "report", "traffic", "--window", "1h", "--to", "2002-01-01");
        run(console, "report", "host", RARE_ADDRESS);
        run(console, "search", RARE_ADDRESS);
        run(console, "sql", "SELECT count(*) FROM flows WHERE src_ip = '" + RARE_ADDRESS + "'");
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

    /** Skipping within a file needs classes of its own, and the demo's files are too small for that. */
    private static void addManyFlows(Path scratch) {
        long startMicros = Micros.of(Instant.parse("2001-01-01T00:00:00Z"));
        Vault.open(scratch.resolve("trained"), Keystore.at(scratch.resolve("keystore")))
                .untilCommitted(transaction -> {
                    RowWriter row = transaction.newSink().writer(Flows.TABLE);
                    for (int number = 1; number <= MANY_FLOWS; number++) {
                        long micros = startMicros + TimeUnit.SECONDS.toMicros(number);
                        row.begin(micros, 0);
                        row.setLong(Flows.END_TS, micros + TimeUnit.SECONDS.toMicros(2));
                        row.setText(Flows.SRC_IP, number == MANY_FLOWS ? RARE_ADDRESS : "203.0.113." + number % 256);
                        row.setText(Flows.DST_IP, "203.0.113.1");
                        row.setText(Flows.EXPORTER, "203.0.113.2");
                        for (Column counter :
                                List.of(Flows.PACKETS, Flows.BYTES, Flows.EXPORTED_PACKETS, Flows.EXPORTED_BYTES)) {
                            row.setLong(counter, number);
                        }
                        row.end();
                    }
                    return true;
                });
    }

    private static void run(Console console, String... arguments) {
        int status = Tracevault.run(console, arguments);
        if (status != 0) {
            System.exit(status);
        }
    }
}
