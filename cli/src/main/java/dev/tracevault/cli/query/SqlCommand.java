package dev.tracevault.cli.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FederationOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.cli.peer.SiteCoverage;
import dev.tracevault.cli.shell.Script;
import dev.tracevault.cli.shell.Shell;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Run a SQL query, or open a shell.",
            "Without a query and outside a terminal, it runs the statements on standard input."
        })
public final class SqlCommand implements Subcommand {
    private static final int MAX_SCRIPT_BYTES = 16 << 20;

    @Parameters(arity = "0..1", paramLabel = "QUERY", description = "Such as \"SELECT sum(bytes) FROM flows\".")
    private @Nullable String query;

    @Mixin
    private QueryOptions options;

    @Option(names = "--federated", description = "Ask a federation's sites, instead of the vault.")
    private boolean federated;

    @Mixin
    private FederationOptions federation;

    @Override
    public int run(Console console) throws IOException {
        if (federation.isGiven() && !federated) {
            throw new UsageException("--identity, --via and --timeout go with --federated");
        }
        if (federated && options.isMasked()) {
            throw new UsageException(
                    "--masked and --mask-missing cannot go with --federated: each site chooses what it shows");
        }
        SiteCoverage coverage = new SiteCoverage(console);
        try (QueryPrinter printer = federated
                ? coverage.printer(federation.clients(console).apply(coverage), options.range(), options.format())
                : options.open(console)) {
            if (query != null) {
                runScript(query, printer);
            } else if (console.terminal().input() && console.terminal().output()) {
                new Shell(console, printer).run();
            } else {
                runScript(readScript(console), printer);
            }
            return federated ? coverage.exitStatus() : ExitStatus.ofAnswer(printer.notes());
        }
    }

    private static String readScript(Console console) throws IOException {
        byte[] script =
                BOMInputStream.builder().setInputStream(console.in()).get().readNBytes(MAX_SCRIPT_BYTES + 1);
        if (script.length > MAX_SCRIPT_BYTES) {
            throw new UsageException("standard input may hold at most " + (MAX_SCRIPT_BYTES >> 20)
                    + " MiB of SQL; load long lists of values with 'ingest --table', and join them");
        }
        return new String(script, UTF_8);
    }

    private static void runScript(String script, QueryPrinter printer) throws IOException {
        List<String> statements = Script.parse(script).statements();
        if (statements.isEmpty()) {
            throw new UsageException("there is no query to run");
        }
        for (String statement : statements) {
            printer.print(statement, TableStyle.EXACT);
        }
    }
}
