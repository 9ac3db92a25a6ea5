package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Prints which sites answered each federated query, after its rows, and remembers whether any answer was partial. */
public final class SiteCoverage implements Consumer<QueryMessages.Outcome> {
    private final Console console;
    private final List<QueryMessages.Outcome> unreported = new ArrayList<>();
    private boolean wasPartial;

    public SiteCoverage(Console console) {
        this.console = console;
    }

    @Override
    public void accept(QueryMessages.Outcome outcome) {
        unreported.add(outcome);
    }

    public QueryPrinter printer(Engine engine, TimeRange range, Format format) {
        return new QueryPrinter(console, engine, range, format).followingEachResultWith(this::tell);
    }

    public int exitStatus() {
        return wasPartial ? ExitStatus.DONE_WITH_PROBLEMS : ExitStatus.DONE;
    }

    private void tell() {
        for (QueryMessages.Outcome outcome : unreported) {
            if (!outcome.sites().isEmpty() || !outcome.problems().isEmpty()) {
                console.tell((outcome.problems().isEmpty() ? "Answered by " : "PARTIAL answer, from ")
                        + Units.count(outcome.sites().size(), "site") + ": " + String.join(", ", outcome.sites()));
            }
            outcome.problems().forEach(problem -> console.tell("  " + problem));
            wasPartial |= !outcome.problems().isEmpty();
        }
        unreported.clear();
    }
}
