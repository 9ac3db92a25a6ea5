package dev.tracevault.federation.store;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.federation.store.StoreMessages.Batch;
import dev.tracevault.federation.store.StoreMessages.Hit;
import dev.tracevault.federation.store.StoreMessages.Reply;
import dev.tracevault.federation.store.StoreMessages.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The query processor's interface to the DHT, with the names that the PIER paper uses. Its state is soft: an item
 * expires unless it is renewed.
 */
public final class Provider {
    /** A message is split once it reaches this size, as estimated by {@link Tuples#bytes}. */
    public static final int BATCH_BYTES = 512 << 10;

    private static final int MAX_LIFETIME_SECONDS = 3600;

    final Network network;
    final Routing routing;

    /** The reply handler of each batch that is in flight, by the batch's id. */
    final Map<Long, Consumer<Reply>> awaited = new HashMap<>();

    private final Storage storage;
    private final Map<String, Consumer<Item>> listeners = new HashMap<>();
    private long lastBatchId;
    private final List<Requests> handovers = new ArrayList<>();

    public Provider(Network network, Routing routing, Storage storage) {
        this.network = network;
        this.routing = routing;
        this.storage = storage;
        network.on(Batch.class, this::serve);
        network.on(Reply.class, (from, reply) -> awaited.getOrDefault(reply.id(), late -> {})
                .accept(reply));
        routing.onKeysChanged(() -> network.after(Duration.ZERO, this::handOver));
    }

    public void start() {
        network.every(network.failureTimeout(), () -> {
            itemsWithoutListener().filter(kept -> !isLive(kept)).toList().forEach(kept -> storage.remove(kept.item()));
            handOver();
            return true;
        });
    }

    /** Begins a series of puts, renewals and gets. {@code onProgress} is called whenever some of them have finished. */
    public Requests requests(Runnable onProgress) {
        return new Requests(this, onProgress);
    }

    public void multicast(Message message) {
        routing.multicast(message);
    }

    /** Local scan: returns the namespace's items that this peer stores. */
    public Stream<Item> lscan(String namespace) {
        return storage.scan(namespace).filter(this::isLive).map(Storage.StoredItem::item);
    }

    /**
     * Gives the listener the namespace's stored items, and each new one until the namespace is dropped. These items are
     * not handed over when keys move.
     */
    public void newData(String namespace, Consumer<Item> listener) {
        listeners.put(namespace, listener);
        lscan(namespace).toList().forEach(listener);
    }

    /** Whether this peer owns the item's key. */
    public boolean isOwn(Item item) {
        return routing.owns(item.key());
    }

    public void remove(Item item) {
        storage.remove(item);
    }

    public void drop(String namespace) {
        listeners.remove(namespace);
        storage.removeAll(namespace);
    }

    /** Whether items are still being sent to the new owners of their keys. */
    public boolean isHandingOver() {
        return handovers.stream().anyMatch(requests -> requests.backlog() > 0);
    }

    long nextBatchId() {
        return ++lastBatchId;
    }

    private void serve(Contact from, Batch batch) {
        List<Hit> hits = new ArrayList<>();
        List<Integer> declined = new ArrayList<>();
        long bytes = 0;
        for (int position = 0; position < batch.requests().size(); position++) {
            Request request = batch.requests().get(position);
            if (request.verb() != StoreMessages.Verb.GET) {
                if (!keep(request)) {
                    declined.add(position);
                }
                continue;
            }
            for (Storage.StoredItem kept :
                    storage.retrieve(request.item().namespace(), request.item().resource())) {
                if (bytes > BATCH_BYTES) {
                    network.send(from, new Reply(batch.id(), hits, List.of(), false));
                    hits = new ArrayList<>();
                    bytes = 0;
                }
                if (isLive(kept)) {
                    hits.add(new Hit(position, kept.item().value()));
                    bytes += kept.item().bytes();
                }
            }
        }
        network.send(from, new Reply(batch.id(), hits, declined, true));
    }

    private boolean keep(Request request) {
        long expiresMicros =
                network.nowMicros() + 1_000_000L * Math.min(request.lifetimeSeconds(), MAX_LIFETIME_SECONDS);
        Item item = request.item();
        if (request.verb() == StoreMessages.Verb.RENEW || request.lifetimeSeconds() <= 0) {
            Storage.StoredItem old = storage.remove(item);
            return request.lifetimeSeconds() <= 0
                    || (old != null && storage.store(new Storage.StoredItem(old.item(), expiresMicros)));
        }
        if (!storage.store(new Storage.StoredItem(item, expiresMicros))) {
            return false;
        }
        listeners.getOrDefault(item.namespace(), unheard -> {}).accept(item);
        return true;
    }

    private void handOver() {
        List<Storage.StoredItem> misplaced = itemsWithoutListener()
                .filter(kept -> isLive(kept) && !isOwn(kept.item()))
                .toList();
        if (!misplaced.isEmpty()) {

            Requests requests = requests(() -> {});
            handovers.add(requests);
            network.after(network.failureTimeout().multipliedBy(4), () -> {
                requests.close();
                handovers.remove(requests);
            });
            for (Storage.StoredItem kept : misplaced) {
                storage.remove(kept.item());
                requests.put(
                        kept.item(), Duration.ofSeconds(1 + (kept.expiresMicros() - network.nowMicros()) / 1_000_000));
            }
        }
    }

    private Stream<Storage.StoredItem> itemsWithoutListener() {
        return storage.namespaces().stream()
                .filter(namespace -> !listeners.containsKey(namespace))
                .flatMap(storage::scan);
    }

    private boolean isLive(Storage.StoredItem kept) {
        return kept.expiresMicros() > network.nowMicros();
    }
}
