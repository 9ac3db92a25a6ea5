package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.FederationOptions;
import dev.tracevault.cli.options.FormatOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.model.scope.TimeRange;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "List a federation's sites, and what each shares.")
final class PeerStatusCommand implements Subcommand {
    @Mixin
    private FederationOptions federation;

    @Mixin
    private FormatOption output;

    @Override
    public int run(Console console) throws IOException {
        SiteCoverage coverage = new SiteCoverage(console);
        try (QueryPrinter printer =
                coverage.printer(federation.clients(console).apply(coverage), TimeRange.ALL, output.format)) {
            printer.print("SELECT * FROM sites ORDER BY site", TableStyle.HUMAN);
        }
        return coverage.exitStatus();
    }
}
