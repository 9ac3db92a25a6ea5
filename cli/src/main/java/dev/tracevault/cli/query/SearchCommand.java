package dev.tracevault.cli.query;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FilterOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.search.Search;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Find an address, a name or a fingerprint in every table.")
public final class SearchCommand implements Subcommand {
    @Parameters(
            paramLabel = "VALUE",
            description = "An address, a subnet, a domain, a user, a JA4, a Community ID or a digest.")
    private String value = "";

    @Option(names = "--summary", description = "Print each table's count, and when it first and last saw the value.")
    private boolean summary;

    @Option(names = "--limit", paramLabel = "ROWS", description = "Print only the first rows (default: all).")
    private long limit = Search.NO_LIMIT;

    @Mixin
    private QueryOptions options;

    @Mixin
    private FilterOptions filters;

    @Override
    public int run(Console console) throws IOException {
        if (limit < 1) {
            throw new UsageException("--limit must be at least 1");
        }
        Scope scope = filters.scope(options.range());
        Search search = checked(() -> new Search(value, scope));
        Vault vault = options.openVault(console);

        try (QueryPrinter printer =
                new QueryPrinter(console, options.openEngine(console, vault), TimeRange.ALL, options.format())) {
            ReportQuery query = checked(() -> search.query(vault, summary, limit));
            if (printer.print(query, TableStyle.HUMAN) == 0) {
                console.tell("No event was found with " + search.describe() + ".");
            }
            return ExitStatus.ofAnswer(printer.notes());
        }
    }

    private static <T> T checked(Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(e.getMessage());
        }
    }
}
