package dev.tracevault.federation.store;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.federation.store.StoreMessages.Batch;
import dev.tracevault.federation.store.StoreMessages.Reply;
import dev.tracevault.federation.store.StoreMessages.Request;
import dev.tracevault.federation.store.StoreMessages.Verb;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A series of requests to the DHT, sent in batches by destination. One lookup finds the owner of a whole range of keys.
 * The result is cached only for this series, so it cannot be stale for long.
 */
public final class Requests {
    private static final int MAX_LOOKUPS = 64;

    private record PendingRequest(
            Verb verb, Item item, int lifetimeSeconds, Consumer<List<List<@Nullable Object>>> answer) {
        Request request() {
            return new Request(verb, verb == Verb.PUT ? item : item.withoutValue(), lifetimeSeconds);
        }
    }

    private final Provider provider;
    private final Network network;
    private final Runnable onProgress;
    private final NavigableMap<Long, Routing.Owner> ownersByFirstKey = new TreeMap<>();
    private final NavigableMap<Long, List<PendingRequest>> unaddressed = new TreeMap<>();
    private final Map<Contact, List<PendingRequest>> addressed = new LinkedHashMap<>();

    private final Set<Long> beingLookedUp = new HashSet<>();
    private final Set<String> failures = new TreeSet<>();
    private int backlog;
    private boolean isFlushDue;
    private boolean isClosed;

    Requests(Provider provider, Runnable onProgress) {
        this.provider = provider;
        this.network = provider.network;
        this.onProgress = onProgress;
    }

    /** Stores the item. A lifetime of zero removes it instead. */
    public void put(Item item, Duration lifetime) {
        add(new PendingRequest(Verb.PUT, item, (int) lifetime.toSeconds(), values -> {}));
    }

    /** Extends the item's lifetime. It sends only the item's name, and the whole item only if the owner lacks it. */
    public void renew(Item item, Duration lifetime) {
        add(new PendingRequest(Verb.RENEW, item, (int) lifetime.toSeconds(), values -> {}));
    }

    /**
     * Calls {@code answer} with the values of all the resource's instances. If their owner does not reply, the list is
     * empty and {@link #failures} says why.
     */
    public void get(String namespace, List<@Nullable Object> resource, Consumer<List<List<@Nullable Object>>> answer) {
        add(new PendingRequest(Verb.GET, new Item(namespace, resource, 0, List.of()), 0, answer));
    }

    /** The number of requests that have not finished. */
    public int backlog() {
        return backlog;
    }

    /** The reasons why any requests failed. */
    public Set<String> failures() {
        return failures;
    }

    public void close() {
        isClosed = true;
        unaddressed.clear();
        addressed.clear();
    }

    private void add(PendingRequest pending) {
        backlog++;
        long key = pending.item().key();
        Map.Entry<Long, Routing.Owner> below = ownersByFirstKey.floorEntry(key);
        if (below != null && key <= below.getValue().keys().last()) {
            batchFor(below.getValue().contact()).add(pending);
        } else {
            unaddressed.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(pending);
        }
        flushSoon();
    }

    private List<PendingRequest> batchFor(Contact owner) {
        return addressed.computeIfAbsent(owner, unused -> new ArrayList<>());
    }

    private void flushSoon() {
        if (!isFlushDue && !isClosed) {
            isFlushDue = true;
            network.after(Duration.ZERO, this::flush);
        }
    }

    private void flush() {
        isFlushDue = false;
        addressed.forEach((owner, batch) -> {
            for (int start = 0, end = 0; start < batch.size(); start = end) {
                for (long bytes = 0; end < batch.size() && bytes < Provider.BATCH_BYTES; end++) {
                    bytes += batch.get(end).item().bytes();
                }
                send(owner, batch.subList(start, end));
            }
        });
        addressed.clear();
        // Look up keys from all over the key space, because adjacent keys would have the same owner.
        Long key = unaddressed.isEmpty() ? null : network.random().nextLong(KeyRange.KEYS);
        for (int tries = Math.min(unaddressed.size(), 2 * MAX_LOOKUPS);
                key != null && tries > 0 && beingLookedUp.size() < MAX_LOOKUPS;
                tries--) {
            key = Objects.requireNonNullElse(
                    unaddressed.higherKey(
                            unaddressed.size() > 2 * MAX_LOOKUPS
                                    ? network.random().nextLong(KeyRange.KEYS)
                                    : key),
                    unaddressed.firstKey());
            if (beingLookedUp.add(key)) {
                lookUp(key, new AtomicBoolean());
            }
        }
    }

    /** Repeats the lookup until it is answered, because lookups are lost while the network repairs itself. */
    private void lookUp(long key, AtomicBoolean isAnswered) {
        provider.routing.lookup(key, owner -> {
            if (!isAnswered.getAndSet(true)) {
                beingLookedUp.remove(key);
                ownersByFirstKey.put(owner.keys().first(), owner);
                Map<Long, List<PendingRequest>> inRange = unaddressed.subMap(
                        owner.keys().first(), true, owner.keys().last(), true);
                inRange.values().forEach(batch -> batchFor(owner.contact()).addAll(batch));
                inRange.clear();
                flushSoon();
            }
        });
        network.after(network.heartbeatPeriod(), () -> {
            if (!isAnswered.get() && !isClosed) {
                lookUp(key, isAnswered);
            }
        });
    }

    private void send(Contact owner, List<PendingRequest> batch) {
        long id = provider.nextBatchId();
        Map<Integer, List<List<@Nullable Object>>> found = new HashMap<>();
        provider.awaited.put(id, reply -> {
            reply.hits().forEach(hit -> found.computeIfAbsent(hit.position(), unused -> new ArrayList<>())
                    .add(hit.value()));
            reply.declined().forEach(position -> declined(owner, batch.get(position)));
            if (reply.isLast()) {
                end(id, batch, found);
            }
        });
        network.send(
                owner, new Batch(id, batch.stream().map(PendingRequest::request).toList()));
        watch(id, owner, batch.get(0).item().key());
    }

    /**
     * A busy link can delay a reply for any length of time, so a batch is given up only when its keys have moved to
     * another peer.
     */
    private void watch(long id, Contact owner, long key) {
        network.every(network.heartbeatPeriod(), () -> {
            if (isClosed) {
                provider.awaited.remove(id);
            }
            if (provider.awaited.containsKey(id)) {
                provider.routing.lookup(key, now -> {
                    Consumer<Reply> waiting = provider.awaited.get(id);
                    if (waiting != null && !now.contact().equals(owner)) {
                        failures.add(owner.name() + " did not take the rows that were sent to it");
                        ownersByFirstKey.values().removeIf(known -> known.contact()
                                .equals(owner));
                        waiting.accept(new Reply(id, List.of(), List.of(), true));
                    }
                });
            }
            return provider.awaited.containsKey(id);
        });
    }

    private void declined(Contact owner, PendingRequest pending) {
        if (pending.verb() == Verb.RENEW) {
            add(new PendingRequest(Verb.PUT, pending.item(), pending.lifetimeSeconds(), values -> {}));
        } else {
            failures.add(owner.name() + " had no room for the rows that were sent to it");
        }
    }

    private void end(long id, List<PendingRequest> batch, Map<Integer, List<List<@Nullable Object>>> found) {
        provider.awaited.remove(id);
        if (!isClosed) {
            for (int position = 0; position < batch.size(); position++) {
                batch.get(position).answer().accept(found.getOrDefault(position, List.of()));
            }
            backlog -= batch.size();
            onProgress.run();
        }
    }
}
