package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.site.FederationClient;
import dev.tracevault.federation.site.FederationDemo;
import dev.tracevault.federation.tls.Identity;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Start three peers on loopback, and join their tables.")
final class PeerDemoCommand implements Subcommand {
    @Override
    public int run(Console console) throws IOException {
        Path folder = Files.createTempDirectory("tracevault-peers");
        SiteCoverage coverage = new SiteCoverage(console);
        for (FederationDemo.Site site : FederationDemo.SITES) {
            console.tell(site.name() + " has the intrusions " + site.intrusions() + ", and gives " + site.rated()
                    + " the weight " + site.weight() + ".");
        }
        try (FederationDemo demo = new FederationDemo(folder)) {
            String via = demo.start();
            Engine client = new FederationClient(
                    Identity.read(demo.identityOf(FederationDemo.SITES.get(0))),
                    via,
                    FederationClient.STANDARD_TIMEOUT,
                    QueryMessages.Strategy.AUTO,
                    coverage);
            try (QueryPrinter printer = coverage.printer(client, TimeRange.ALL, Format.TABLE)) {
                for (String query : List.of(
                        "SELECT * FROM sites ORDER BY site", "EXPLAIN " + FederationDemo.QUERY, FederationDemo.QUERY)) {
                    console.out().write("\n$ tracevault sql --federated \"" + query + "\"\n");
                    printer.print(query, TableStyle.EXACT);
                }
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted");
        } finally {
            PathUtils.deleteDirectory(folder);
        }
        return coverage.exitStatus();
    }
}
