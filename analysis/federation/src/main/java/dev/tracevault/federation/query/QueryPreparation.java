package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.PlanText;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.planner.ParsedQuery;
import dev.tracevault.federation.planner.PlanBuilder;
import dev.tracevault.federation.query.QueryMessages.Ask;
import dev.tracevault.federation.query.QueryMessages.Columns;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Results;
import dev.tracevault.federation.query.QueryMessages.Start;
import dev.tracevault.federation.query.QueryMessages.Strategy;
import dev.tracevault.federation.store.Requests;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.query.internal.ResultColumn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a client's SQL into a running plan: parses it, reads the catalog, and checks any published table that the plan
 * would fetch from.
 */
final class QueryPreparation {
    private final Peer peer;
    private final Ask ask;
    private final String asker;
    private final Consumer<Message> answer;
    private final long deadlineMicros;
    private @Nullable QueryCoordination running;
    private boolean hasEnded;
    private boolean usesFaultyCopy;

    QueryPreparation(Peer peer, Ask ask, String asker, Consumer<Message> answer) {
        this.peer = peer;
        this.ask = ask;
        this.asker = asker;
        this.answer = answer;
        this.deadlineMicros = peer.network.nowMicros()
                + 1000 * Math.min(ask.timeoutMillis(), peer.limits.time().toMillis());
    }

    void begin() {
        if (peer.routing.keys().isEmpty()) {
            fail("this peer has not yet joined its federation");
        } else {
            offload(() -> ParsedQuery.parse(ask.sql()), query -> readCatalog(query, true));
        }
    }

    void fail(String reason) {
        Failure failure = new Failure(0, reason);
        Optional.ofNullable(running).ifPresent(coordination -> coordination.end(failure));
        sendToClient(failure);
    }

    /**
     * A table's listings are lost when the peer that stores them fails. So if a table seems unknown, look again after
     * the sites have renewed their listings.
     */
    private void readCatalog(ParsedQuery query, boolean mayRetry) {
        List<TableListing> catalog = new ArrayList<>(List.of(SitesTable.LISTING));
        Set<String> awaited = new TreeSet<>(query.tables());
        awaited.remove(TableListing.SITES);
        Set<String> names = Set.copyOf(awaited);
        Requests requests = peer.provider.requests(() -> {});
        Runnable plan = () -> {
            requests.close();
            if (mayRetry && !catalog.stream().map(TableListing::table).toList().containsAll(names)) {
                peer.network.after(
                        peer.network.heartbeatPeriod().multipliedBy(3).dividedBy(2), () -> readCatalog(query, false));
            } else if (!requests.failures().isEmpty()) {
                fail("the site that keeps the catalog did not answer; ask again");
            } else {
                offload(() -> query.resolve(catalog), builder -> choosePlan(builder, query.isExplain()));
            }
        };
        names.forEach(name -> requests.get(Publisher.CATALOG, List.of(name), rows -> {
            rows.stream()
                    .sorted(Comparator.comparing(Object::toString))
                    .forEach(row -> catalog.add(TableListing.fromRow(name, row)));
            if (awaited.remove(name) && awaited.isEmpty()) {
                plan.run();
            }
        }));
        if (names.isEmpty()) {
            plan.run();
        }
        peer.network.after(Duration.ofMillis(millisLeft()), () -> {
            if (!awaited.isEmpty()) {
                requests.close();
                fail("the site that keeps the catalog did not answer in time; ask again");
            }
        });
    }

    private void choosePlan(PlanBuilder builder, boolean isExplain) {
        Function<Boolean, Plan> build = mayFetch -> builder.build(new PlanBuilder.Choices(
                mayFetch, !ask.span().equals(QueryMessages.Span.ALL), peer.data.pseudonymKey()));
        offload(() -> List.of(build.apply(ask.strategy() != Strategy.HASH), build.apply(false)), plans -> {
            List<Relation.Publication> fetched = plans.get(0)
                    .steps()
                    .flatMap(step ->
                            step instanceof Relation.FetchJoin join ? Stream.of(join.publication()) : Stream.empty())
                    .distinct()
                    .toList();
            if (ask.strategy() == Strategy.FETCH
                    && fetched.isEmpty()
                    && plans.get(0).steps().anyMatch(Relation.HashJoin.class::isInstance)) {
                fail("no table in this query is joined on a key by which all its sites publish it");
            } else {
                checkPublishedCopies(fetched, isComplete -> {
                    usesFaultyCopy = !isComplete && ask.strategy() == Strategy.FETCH;
                    run(plans.get(isComplete || usesFaultyCopy ? 0 : 1), builder.columns(), isExplain);
                });
            }
        });
    }

    private void checkPublishedCopies(List<Relation.Publication> publications, Consumer<Boolean> onChecked) {
        if (publications.isEmpty()) {
            onChecked.accept(true);
            return;
        }
        List<@Nullable Object> balances = new ArrayList<>();
        // The copy only has to match the sites that answer, because the query itself reports the missing ones.
        coordinate(
                Plan.of(new Relation.Balance(publications.get(0)), List.of("balance")),
                millisLeft() / 4,
                Set::of,
                message -> {
                    if (message instanceof Results results) {
                        results.rows().forEach(balances::addAll);
                    } else if (!(message instanceof Outcome outcome)) {
                        sendToClient(message);
                    } else if (outcome.problems().isEmpty()
                            && !balances.contains(null)
                            && balances.stream().mapToLong(Long.class::cast).sum() == 0) {
                        checkPublishedCopies(publications.subList(1, publications.size()), onChecked);
                    } else {
                        onChecked.accept(false);
                    }
                });
    }

    private void run(Plan plan, List<ResultColumn> columns, boolean isExplain) {
        sendToClient(new Columns(isExplain ? ResultColumn.allText("plan") : columns));
        if (isExplain) {
            sendToClient(
                    new Results(0, PlanText.lines(plan).stream().map(Tuples::of).toList()));
            sendToClient(new Outcome(List.of(), List.of()));
        } else {
            coordinate(
                    plan,
                    millisLeft(),
                    peer.roster::expectedSites,
                    message -> sendToClient(
                            usesFaultyCopy && message instanceof Outcome outcome
                                    ? new Outcome(
                                            outcome.sites(),
                                            Stream.concat(
                                                            outcome.problems().stream(),
                                                            Stream.of(
                                                                    "a published table's copy is incomplete or out of date"))
                                                    .toList())
                                    : message));
        }
    }

    private void coordinate(Plan plan, long timeoutMillis, Supplier<Set<String>> expectedSites, Consumer<Message> to) {
        if (!hasEnded) {
            running = peer.coordinate(
                    new Start(peer.network.random().nextLong(), plan, ask.span(), timeoutMillis, asker),
                    expectedSites,
                    to);
        }
    }

    private <T> void offload(Supplier<T> work, Consumer<T> done) {
        peer.network.offload(work, done, failure -> fail(SiteExecution.reasonFor(failure)));
    }

    private void sendToClient(Message message) {
        if (!hasEnded) {
            hasEnded = message instanceof Outcome || message instanceof Failure;
            answer.accept(message);
        }
    }

    private long millisLeft() {
        return Math.max(1, (deadlineMicros - peer.network.nowMicros()) / 1000);
    }
}
