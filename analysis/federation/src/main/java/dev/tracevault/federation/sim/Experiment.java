package dev.tracevault.federation.sim;

import static dev.tracevault.query.internal.ResultType.DOUBLE;
import static dev.tracevault.query.internal.ResultType.INTEGER;
import static dev.tracevault.query.internal.ResultType.TEXT;
import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Strategy;
import dev.tracevault.federation.routing.CanMessages;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.ResultColumn;
import java.time.Duration;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The experiments of the PIER paper, run on the simulated network. Each produces the rows of a table, one at a time.
 */
public enum Experiment {
    /** Hops of a lookup, and the time to the 30th result, as the network grows. */
    SCALE(10_000),
    JOINS(256),
    RECALL(128);

    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);
    private static final int EARLY_RESULT = 30;
    private static final int LOOKUPS = 2000;
    private static final int RECALL_ROWS = 20;
    private static final int RECALL_QUERIES = 20;
    private static final Duration RECALL_INTERVAL = Duration.ofSeconds(47);
    private static final Set<Class<?>> MAINTENANCE_MESSAGES = Set.of(CanMessages.Heartbeat.class);

    public final int standardNodes;

    Experiment(int standardNodes) {
        this.standardNodes = standardNodes;
    }

    public List<ResultColumn> columns() {
        return switch (this) {
            case SCALE ->
                ResultColumn.listOf(
                        List.of("nodes", "hops", "can_formula_hops", "seconds_to_30th_result"),
                        INTEGER,
                        DOUBLE,
                        DOUBLE,
                        DOUBLE);
            case JOINS ->
                ResultColumn.listOf(
                        List.of(
                                "nodes",
                                "strategy",
                                "results",
                                "megabytes",
                                "megabytes_to_publish",
                                "seconds_to_30th_result",
                                "seconds_to_last_result"),
                        INTEGER,
                        TEXT,
                        INTEGER,
                        DOUBLE,
                        DOUBLE,
                        DOUBLE,
                        DOUBLE);
            case RECALL ->
                ResultColumn.listOf(
                        List.of("nodes", "refresh_seconds", "failures_percent_a_minute", "recall_percent"),
                        INTEGER,
                        INTEGER,
                        INTEGER,
                        DOUBLE);
        };
    }

    public Stream<List<Object>> run(int nodes, int dimensions, long seed) {
        return switch (this) {
            case SCALE ->
                IntStream.concat(
                                IntStream.iterate(2, size -> size < nodes, size -> size == 2 ? 4 : size * 4),
                                IntStream.of(nodes))
                        .mapToObj(size -> scale(size, dimensions, seed));
            case JOINS ->
                Stream.of(Strategy.HASH, Strategy.FETCH).map(strategy -> join(nodes, dimensions, seed, strategy));
            case RECALL ->
                Stream.of(30, 60, 150, 225).flatMap(refresh -> Stream.of(0, 2, 4, 8)
                        .map(rate -> recall(nodes, dimensions, seed, refresh, rate)));
        };
    }

    private static List<Object> scale(int nodes, int dimensions, long seed) {
        SimulatedFederation simulation = new SimulatedFederation(
                        seed, dimensions, TIME_LIMIT, number -> Workload.site(seed, number, nodes, false))
                .withoutRosters()
                .growTo(nodes);
        IntSummaryStatistics hops = new IntSummaryStatistics();
        for (int lookup = 0; lookup < LOOKUPS; lookup++) {
            simulation
                    .anyMember()
                    .routing()
                    .lookup(simulation.network.random().nextLong(KeyRange.KEYS), owner -> hops.accept(owner.hops()));
        }
        simulation.network.runUntil(() -> hops.getCount() == LOOKUPS, SimulatedNetwork.FAILURE_TIMEOUT);
        if (hops.getCount() < LOOKUPS) {
            throw new IllegalStateException("lookups were lost in a network without failures");
        }
        double start = simulation.network.seconds();
        awaitEarlyResult(simulation, simulation.ask(Workload.QUERY, Strategy.HASH, TIME_LIMIT));
        return List.of(
                nodes,
                rounded(hops.getAverage()),
                rounded(dimensions / 4.0 * Math.pow(nodes, 1.0 / dimensions)),
                rounded(simulation.network.seconds() - start));
    }

    private static List<Object> join(int nodes, int dimensions, long seed, Strategy strategy) {
        SimulatedFederation simulation = new SimulatedFederation(
                        seed,
                        dimensions,
                        TIME_LIMIT,
                        number -> Workload.site(seed, number, nodes, strategy == Strategy.FETCH))
                .withoutRosters()
                .growTo(nodes);
        long joiningBytes = new SimulatedFederation(
                        seed, dimensions, TIME_LIMIT, number -> Workload.site(seed, number, nodes, false))
                .withoutRosters()
                .growTo(nodes)
                .network
                .bytesExcept(MAINTENANCE_MESSAGES);
        long bytesBefore = simulation.network.bytesExcept(MAINTENANCE_MESSAGES);
        double start = simulation.network.seconds();
        SimulatedFederation.Answer answer = simulation.ask(Workload.QUERY, strategy, TIME_LIMIT);
        awaitEarlyResult(simulation, answer);
        double early = simulation.network.seconds() - start;
        simulation.network.runUntil(() -> answer.ending != null, TIME_LIMIT);
        if (!(answer.ending instanceof Outcome outcome) || !outcome.problems().isEmpty()) {
            throw new TracevaultException("the simulated query did not complete: " + answer.ending);
        }
        return List.of(
                nodes,
                strategy == Strategy.HASH ? "symmetric hash" : "fetch matches",
                answer.rows.size(),
                rounded((double) (simulation.network.bytesExcept(MAINTENANCE_MESSAGES) - bytesBefore) / 1e6),
                rounded((double) (bytesBefore - joiningBytes) / 1e6),
                rounded(early),
                rounded(simulation.network.seconds() - start));
    }

    /**
     * Measures recall while nodes fail and are replaced. A row is expected only if its site was up from well before the
     * query until its end.
     */
    private static List<Object> recall(int nodes, int dimensions, long seed, int refreshSeconds, int percentPerMinute) {
        SimulatedFederation simulation = new SimulatedFederation(
                        seed,
                        dimensions,
                        Duration.ofSeconds(refreshSeconds),
                        number -> Workload.selfContainedSite(number, RECALL_ROWS))
                .withoutRosters()
                .growTo(nodes);
        if (percentPerMinute > 0) {
            simulation
                    .members
                    .get(0)
                    .host()
                    .every(Duration.ofMinutes(100).dividedBy((long) nodes * percentPerMinute), () -> {
                        simulation.fail(simulation.members.get(
                                1 + simulation.network.random().nextInt(nodes - 1)));
                        simulation.add();
                        return true;
                    });
        }
        simulation.network.runFor(Duration.ofSeconds(refreshSeconds));
        long expected = 0;
        long found = 0;
        for (int query = 0; query < RECALL_QUERIES; query++) {
            Set<Long> steady = numbersOf(simulation);
            simulation.network.runFor(SimulatedNetwork.FAILURE_TIMEOUT);
            SimulatedFederation.Answer answer = simulation.ask(Workload.QUERY, Strategy.FETCH, RECALL_INTERVAL);
            simulation.network.runFor(RECALL_INTERVAL);
            steady.retainAll(numbersOf(simulation));
            expected += (long) RECALL_ROWS * steady.size();
            found += answer.rows.stream()
                    .map(row -> (Long) requireNonNull(row.get(0)))
                    .distinct()
                    .filter(key -> steady.contains(key / RECALL_ROWS))
                    .count();
        }
        return List.of(nodes, refreshSeconds, percentPerMinute, rounded(100.0 * (double) found / (double) expected));
    }

    private static Set<Long> numbersOf(SimulatedFederation simulation) {
        return simulation.members.stream()
                .map(member -> (long) member.number())
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static void awaitEarlyResult(SimulatedFederation simulation, SimulatedFederation.Answer answer) {
        simulation.network.runUntil(() -> answer.rows.size() >= EARLY_RESULT || answer.ending != null, TIME_LIMIT);
        if (answer.rows.size() < EARLY_RESULT) {
            throw new TracevaultException("the simulated query gave too few rows: " + answer.ending);
        }
    }

    private static double rounded(double value) {
        return (double) Math.round(value * 100) / 100;
    }
}
