package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Progress;
import dev.tracevault.federation.query.QueryMessages.Results;
import dev.tracevault.federation.query.QueryMessages.Start;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.TracevaultException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One site's part in one query. It runs the plan's steps round by round, and reports to the coordinator. */
final class SiteExecution {
    /**
     * Result messages are small, so that the coordinator hears from each site often even when many sites share its
     * link.
     */
    private static final int RESULT_BYTES = 16 << 10;

    private final Peer peer;
    private final Network network;
    private final Contact coordinator;
    private final Start start;
    private final RowScheduler scheduler;
    private final Operators operators;
    private final List<KeyRange> keysAtStart;
    private final Set<String> problems = new TreeSet<>();
    private final Deque<Operators.Step> steps = new ArrayDeque<>();
    private List<List<@Nullable Object>> unsent = new ArrayList<>();
    private long unsentBytes;
    private long rowsSent;
    private int round;
    private int roundsEnded;
    private boolean areOperatorsConnected;
    private boolean isClosed;

    SiteExecution(Peer peer, Contact coordinator, Start start) {
        this.peer = peer;
        this.network = peer.network;
        this.coordinator = coordinator;
        this.start = start;
        this.scheduler = new RowScheduler(network, peer.provider, this::afterSlice, this::fail);
        this.operators = new Operators(start, network, peer.provider, scheduler, peer.limits.memoryBytes());
        this.keysAtStart = peer.routing.keys();
    }

    /** Describes a failure without quoting data that the site has not shared. */
    static String reasonFor(Throwable failure) {
        if (failure instanceof ArithmeticException) {
            return "a whole number overflowed 64 bits; cast it to DOUBLE";
        }
        return failure instanceof TracevaultException
                ? String.valueOf(failure.getMessage())
                : "it failed with " + failure.getClass().getSimpleName();
    }

    void begin() {
        network.offload(
                () -> {
                    SiteData.View view = peer.data.now();
                    peer.data.audit(start.asker(), start.plan(), start.span().range());
                    return view;
                },
                view -> scheduler.guard(() -> connectOperators(Optional.of(view))),
                failure -> scheduler.guard(() -> {
                    // Take part without local rows, because other sites still send rows to the keys that this site
                    // owns.
                    problems.add(name() + " could not read its data or write its audit log");
                    peer.log.accept("Warning: a query was not answered: " + reasonFor(failure));
                    connectOperators(Optional.empty());
                }));
        if (start.plan().rowsNeeded() < Long.MAX_VALUE) {
            // Report at once: other sites may fill the LIMIT, and the coordinator then only needs to know that this
            // site is up.
            report();
        }
        network.every(network.heartbeatPeriod(), () -> {
            if (!isClosed) {
                report();
            }
            return !isClosed;
        });
    }

    void advance(int next) {
        if (roundsEnded < next) {
            scheduler.stopReading();
        }
        round = Math.max(round, next);
        scheduler.wake();
    }

    void taken(int rows) {
        scheduler.countWaiting(-rows);
    }

    void close() {
        isClosed = true;
        scheduler.close();
        operators.close();
    }

    private void connectOperators(Optional<SiteData.View> view) {
        steps.addAll(operators.connect(
                (leaf, condition, out) -> view.ifPresent(data -> read(data, leaf, condition, out)), this::collect));
        areOperatorsConnected = true;
        scheduler.wake();
    }

    private void read(SiteData.View view, Relation leaf, Expression condition, Consumer<List<@Nullable Object>> out) {
        if (leaf instanceof Relation.Balance balance) {
            scheduler.feed(
                    List.of(Tuples.of(peer.publisher.balance(balance.publication(), view)))
                            .iterator(),
                    out);
            return;
        }
        Relation.Scan scan = (Relation.Scan) leaf;
        if (scan.table().equals(TableListing.SITES)) {
            scheduler.feed(List.of(SitesTable.rowOf(peer, view, scan)).iterator(), out);
            return;
        }
        view.listings().stream()
                .filter(listing -> listing.table().equals(scan.table()))
                .forEach(listing -> {
                    Optional<String> refusal = listing.reasonToRefuse(
                                    scan,
                                    !start.span().equals(QueryMessages.Span.ALL),
                                    start.plan().hasPseudonyms())
                            .or(() -> reasonToRefuseKey(view));
                    if (refusal.isPresent()) {
                        problems.add(name() + " refused: " + refusal.get());
                    } else {
                        if (view.isPartial(scan.table(), start.span().range())) {
                            problems.add(name() + " has a damaged vault, and may lack rows of " + scan.table());
                        }
                        scheduler.read(
                                view.open(
                                        scan,
                                        condition,
                                        start.span().range(),
                                        start.plan().hasPseudonyms()),
                                out);
                    }
                });
    }

    /** Pseudonyms made with different keys would not join, and would split one group in two. */
    private Optional<String> reasonToRefuseKey(SiteData.View view) {
        Optional<String> own = view.pseudonymKey().map(PseudonymKey::id);
        if (!start.plan().hasPseudonyms() || own.equals(Optional.of(start.plan().pseudonymKeyId()))) {
            return Optional.empty();
        }
        return Optional.of(
                own.isEmpty()
                        ? reasonFor(PseudonymKey.missing())
                        : "it has another key for pseudonyms, as it does while a revocation spreads; ask again");
    }

    private void collect(List<@Nullable Object> row) {
        if (rowsSent + unsent.size() >= start.plan().rowsNeeded()) {
            return;
        }
        if (rowsSent + unsent.size() >= peer.limits.rows()) {
            throw new TracevaultException(
                    "this site sends at most " + peer.limits.rows() + " rows for a query; group them, or add a LIMIT");
        }
        unsent.add(row);
        unsentBytes += Tuples.bytes(row);
        if (unsentBytes > RESULT_BYTES) {
            sendRows();
        }
    }

    private void sendRows() {
        if (!unsent.isEmpty()) {
            network.send(coordinator, new Results(start.query(), unsent));
            rowsSent += unsent.size();
            scheduler.countWaiting(unsent.size());
            unsent = new ArrayList<>();
            unsentBytes = 0;
        }
    }

    private void afterSlice(boolean isIdle) {
        sendRows();
        if (!isIdle || !areOperatorsConnected) {
            return;
        }
        if (!steps.isEmpty() && steps.element().round() <= round) {
            steps.remove().action().run();
            scheduler.wake();
        } else if (roundsEnded <= round) {
            roundsEnded = round + 1;
            report();
        }
    }

    private void report() {
        if (!peer.routing.keys().equals(keysAtStart)) {
            problems.add("sites joined, left or failed during the query");
        }
        problems.addAll(scheduler.requests.failures());
        network.send(
                coordinator, new Progress(start.query(), roundsEnded, keysAtStart, rowsSent, List.copyOf(problems)));
    }

    private void fail(Throwable failure) {
        if (!isClosed) {
            close();
            network.send(coordinator, new Failure(start.query(), "at " + name() + ", " + reasonFor(failure)));
        }
    }

    private String name() {
        return network.self().name();
    }
}
