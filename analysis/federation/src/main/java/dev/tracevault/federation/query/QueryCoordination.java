package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.query.QueryMessages.Advance;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Progress;
import dev.tracevault.federation.query.QueryMessages.Results;
import dev.tracevault.federation.query.QueryMessages.Start;
import dev.tracevault.federation.query.QueryMessages.Stop;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.store.Provider;
import dev.tracevault.federation.store.Tuples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Leads one query through its rounds, and gathers its rows. All running peers have answered once their key ranges cover
 * the whole DHT. The roster then shows which sites are missing.
 */
final class QueryCoordination {
    /**
     * The first round is cut short at this fraction of the timeout, so that later rounds have time to give a partial
     * answer.
     */
    private static final double FIRST_CUTOFF_FRACTION = 0.7;

    private static final class Site {
        Progress progress;
        long heardMicros;
        boolean isLost;

        Site(Progress progress) {
            this.progress = progress;
        }
    }

    private final Peer peer;
    private final Network network;
    private final Start start;
    private final Supplier<Set<String>> expectedSites;
    private final Consumer<Message> answer;
    private final long startMicros;
    private final Map<Contact, Site> sites = new HashMap<>();
    private final Map<Contact, Long> rowsReceived = new HashMap<>();
    private final Set<String> problems = new TreeSet<>();
    private final TopRows sorted;
    private long heldBytes;
    private long rowsOffered;
    private long keysCovered;
    private long lastRowsMicros;
    private int round;
    private int sitesWaiting;
    private boolean hasEnded;

    /** {@code answer} receives the rows, and then an outcome or a failure. */
    QueryCoordination(Peer peer, Start start, Supplier<Set<String>> expectedSites, Consumer<Message> answer) {
        this.peer = peer;
        this.network = peer.network;
        this.start = start;
        this.expectedSites = expectedSites;
        this.answer = answer;
        this.startMicros = network.nowMicros();
        this.lastRowsMicros = startMicros;
        this.sorted = new TopRows(start.plan());
    }

    void begin() {
        if (peer.routing.isCutOff()) {
            problems.add(network.self().name() + " has no contact with any other site");
        }
        peer.provider.multicast(start);
        int lastRound = start.plan().lastRound();
        for (int cut = 0; cut <= lastRound; cut++) {
            int due = cut;
            double share = cut == lastRound ? 1 : FIRST_CUTOFF_FRACTION + (1 - FIRST_CUTOFF_FRACTION) * cut / lastRound;
            network.after(
                    Duration.ofMillis((long) (start.timeoutMillis() * share)),
                    () -> peer.coordination(start.query()).ifPresent(running -> running.cutShort(due)));
        }
        network.every(network.heartbeatPeriod(), this::dropSilent);
    }

    void receive(Contact from, Progress progress) {
        Site site = sites.get(from);
        if (site == null) {
            site = new Site(new Progress(0, 0, List.of(), 0, List.of()));
            sites.put(from, site);
            keysCovered += progress.keys().stream().mapToLong(KeyRange::size).sum();
            sitesWaiting++;
            if (round > 0) {
                problems.add(from.name() + " answered too late");
            }
        }
        sitesWaiting -= isAwaited(site) && progress.roundsEnded() > round ? 1 : 0;
        site.progress = progress;
        site.heardMicros = network.nowMicros();
        problems.addAll(progress.problems());
        advanceIfDue();
    }

    void receive(Contact from, Results results) {
        lastRowsMicros = network.nowMicros();
        network.send(from, new QueryMessages.Taken(start.query(), results.rows().size()));
        rowsReceived.merge(from, (long) results.rows().size(), Long::sum);
        if (start.plan().order().isEmpty()) {
            sendToClient(results.rows());
        } else {
            results.rows().forEach(row -> heldBytes += sorted.add(row));
        }
        if (heldBytes > peer.limits.memoryBytes()) {
            end(new Failure(0, "the result is too large to sort; add a LIMIT"));
        } else if (rowsOffered > peer.limits.rows()
                && rowsOffered < start.plan().rowsNeeded()) {
            end(new Failure(
                    0, "an answer may have at most " + peer.limits.rows() + " rows; group them, or add a LIMIT"));
        } else if (hasAllRows()) {
            advanceIfDue();
        }
    }

    void end(Message last) {
        if (!hasEnded) {
            hasEnded = true;
            peer.forgetCoordination(start.query());
            peer.provider.multicast(new Stop(start.query()));
            answer.accept(last);
        }
    }

    private boolean isAwaited(Site site) {
        return !site.isLost && site.progress.roundsEnded() <= round;
    }

    /** No site counts as silent while rows are arriving, because its progress message may be queued behind them. */
    private boolean hasWaitedSince(long micros) {
        return network.isOlder(micros, network.failureTimeout())
                && network.isOlder(lastRowsMicros, network.heartbeatPeriod());
    }

    private boolean dropSilent() {
        sites.forEach((contact, site) -> {
            if (isAwaited(site) && hasWaitedSince(site.heardMicros)) {
                site.isLost = true;
                sitesWaiting--;
                problems.add(contact.name() + " stopped answering");
            }
        });
        advanceIfDue();
        return !hasEnded;
    }

    private void advanceIfDue() {
        if (hasEnded) {
            return;
        }
        boolean expectsNoMoreSites = keysCovered >= KeyRange.KEYS || hasWaitedSince(startMicros);
        if (hasAllRows() && (expectsNoMoreSites || missingSites().isEmpty())) {
            end(outcome(respondingSites()));
        } else if (sitesWaiting == 0 && expectsNoMoreSites) {
            advance();
        }
    }

    /** Whether a LIMIT has been reached. */
    private boolean hasAllRows() {
        return rowsOffered > 0 && rowsOffered >= start.plan().rowsNeeded();
    }

    private Stream<Contact> respondingSites() {
        return Stream.concat(sites.keySet().stream(), rowsReceived.keySet().stream());
    }

    private Set<String> missingSites() {
        Set<String> missing = new TreeSet<>(expectedSites.get());
        respondingSites().map(Contact::name).forEach(missing::remove);
        return missing;
    }

    private void cutShort(int due) {
        if (round == due) {
            sites.forEach((contact, site) -> {
                if (isAwaited(site)) {
                    problems.add(contact.name() + " had not finished in time");
                }
            });
            advance();
        }
    }

    private void advance() {
        if (round == 0 && !KeyRange.tile(sites.values().stream().flatMap(site -> site.progress.keys().stream()))) {
            problems.add(
                    keysCovered < KeyRange.KEYS
                            ? String.format(
                                    Locale.ROOT,
                                    "sites that hold %.3g%% of the keys did not answer in time",
                                    100 - 100.0 * (double) keysCovered / (double) KeyRange.KEYS)
                            : "sites joined, left or failed during the query");
        }
        if (round < start.plan().lastRound()) {
            peer.provider.multicast(new Advance(start.query(), ++round));
            sitesWaiting = (int) sites.values().stream().filter(this::isAwaited).count();
            advanceIfDue();
            return;
        }
        sites.forEach((contact, site) -> {
            if (site.progress.rowsSent() > rowsReceived.getOrDefault(contact, 0L)) {
                problems.add("rows from " + contact.name() + " were lost on the way");
            }
        });
        sendToClient(sorted.sorted());
        end(outcome(sites.entrySet().stream()
                .filter(site -> !site.getValue().isLost)
                .map(Map.Entry::getKey)));
    }

    private Outcome outcome(Stream<Contact> answered) {
        missingSites().forEach(name -> problems.add(name + " is missing: it has neither left nor been revoked"));
        return new Outcome(answered.map(Contact::name).distinct().sorted().toList(), List.copyOf(problems));
    }

    private void sendToClient(List<List<@Nullable Object>> rows) {
        List<List<@Nullable Object>> batch = new ArrayList<>();
        long bytes = 0;
        for (List<@Nullable Object> row : rows) {
            if (++rowsOffered > start.plan().offset()
                    && rowsOffered <= start.plan().rowsNeeded()) {
                batch.add(Tuples.pick(row, start.plan().output()));
                bytes += Tuples.bytes(row);
            }
            if (bytes > Provider.BATCH_BYTES) {
                answer.accept(new Results(0, batch));
                batch = new ArrayList<>();
                bytes = 0;
            }
        }
        if (!batch.isEmpty()) {
            answer.accept(new Results(0, batch));
        }
    }
}
