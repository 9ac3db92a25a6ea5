package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.store.Item;
import dev.tracevault.federation.store.Requests;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps a site's listings, and the tables that it publishes, alive in the DHT. */
final class Publisher {
    static final String CATALOG = "catalog";

    /** All sites send a table's listings to the same peer, so in a large network each site sends them less often. */
    private static final Duration LISTING_PERIOD_PER_SITE = Duration.ofMillis(10);

    private static final int MAX_ROWS = 1_000_000;

    /**
     * The items that this site has published for one table. An item's instance is a hash of its row, so an unchanged
     * row is renewed and not sent again.
     */
    private record PublishedCopy(String version, Map<Long, Item> items) {}

    private final Peer peer;
    private final Network network;
    private final Duration period;
    private final Duration lifetime;
    private Map<String, PublishedCopy> copiesByNamespace = Map.of();
    private List<TableListing> listings = List.of();
    private @Nullable Requests listingRequests;
    private @Nullable Requests tableRequests;
    private long listedMicros;
    private boolean isReading;
    private boolean isStopped;
    private String lastWarning = "";

    Publisher(Peer peer, Duration period) {
        this.peer = peer;
        this.network = peer.network;
        this.period = period;
        this.lifetime = period.multipliedBy(2).plus(network.failureTimeout());
    }

    /** Call it once the peer has joined. */
    void start() {
        refresh();
        network.every(period, this::refresh);
        network.every(network.heartbeatPeriod(), () -> {
            if (network.isOlder(listedMicros, listingPeriod().minus(network.heartbeatPeriod()))) {
                publishListings();
            }
            return !isStopped;
        });
    }

    /**
     * Removes this site's published rows. Its listings are left to expire, because other sites may have identical ones.
     */
    void stop() {

        isStopped = true;
        Requests requests = peer.provider.requests(() -> {});

        copiesByNamespace
                .values()
                .forEach(copy -> copy.items().values().forEach(item -> requests.put(item, Duration.ZERO)));
    }

    /** See {@link Relation.Balance}. */
    @Nullable
    Long balance(Relation.Publication publication, SiteData.View view) {
        PublishedCopy own = copiesByNamespace.get(publication.namespace());
        boolean isShared =
                view.listings().stream().anyMatch(shared -> shared.table().equals(publication.table()));
        if (isShared && (own == null || !own.version().equals(view.versionOf(publication.table())))) {
            return null;
        }
        return (own == null
                        ? 0
                        : own.items().keySet().stream()
                                .mapToLong(Long::longValue)
                                .sum())
                - peer.provider
                        .lscan(publication.namespace())
                        .filter(peer.provider::isOwn)
                        .mapToLong(Item::instance)
                        .sum();
    }

    private void publishListings() {
        Optional.ofNullable(listingRequests).ifPresent(Requests::close);
        Requests requests = peer.provider.requests(() -> {});
        listingRequests = requests;
        listedMicros = network.nowMicros();
        Duration life = listingPeriod().multipliedBy(2).plus(network.failureTimeout());
        listings.forEach(own ->
                requests.put(new Item(CATALOG, List.of(own.table()), Tuples.hash(own.toRow()), own.toRow()), life));
    }

    private Duration listingPeriod() {
        long keys = peer.routing.keys().stream().mapToLong(KeyRange::size).sum();
        return Collections.max(List.of(
                network.heartbeatPeriod(),
                LISTING_PERIOD_PER_SITE.multipliedBy(keys == 0 ? 0 : Math.min(100_000, KeyRange.KEYS / keys))));
    }

    private boolean refresh() {
        if (!isReading && !isStopped) {
            isReading = true;
            Map<String, PublishedCopy> old = copiesByNamespace;
            network.offload(() -> read(old), this::publish, failure -> {
                isReading = false;
                warn(SiteExecution.reasonFor(failure));
            });
        }
        return !isStopped;
    }

    private Map.Entry<List<TableListing>, Map<String, PublishedCopy>> read(Map<String, PublishedCopy> old) {
        SiteData.View view = peer.data.now();
        Map<String, PublishedCopy> copies = new TreeMap<>();
        view.listings().stream().flatMap(own -> own.publication().stream()).forEach(publication -> {
            PublishedCopy known = old.get(publication.namespace());
            String version = view.versionOf(publication.table());
            copies.put(
                    publication.namespace(),
                    known != null && known.version().equals(version)
                            ? known
                            : new PublishedCopy(version, itemsOf(publication, view)));
        });
        return Map.entry(view.listings(), copies);
    }

    private Map<Long, Item> itemsOf(Relation.Publication publication, SiteData.View view) {
        String namespace = publication.namespace();
        List<Integer> keyPosition = List.of(publication.positionOf(publication.key()));
        Map<Long, Item> items = new HashMap<>();
        Map<Long, Long> repeats = new HashMap<>();
        try (SiteData.Cursor cursor = view.open(
                new Relation.Scan(publication.table(), publication.columns()),
                new Expression.Constant(true),
                TimeRange.ALL,
                !publication.pseudonymKeyId().isEmpty())) {
            for (List<List<@Nullable Object>> rows = cursor.next(); !rows.isEmpty(); rows = cursor.next()) {
                for (List<@Nullable Object> row : rows) {
                    List<@Nullable Object> key = Tuples.joinKey(row, keyPosition);
                    if (key != null) {
                        long hash = Tuples.hash(row);
                        long instance =
                                Tuples.hash(List.of(network.self().name(), hash, repeats.merge(hash, 1L, Long::sum)));
                        items.put(instance, new Item(namespace, key, instance, row));
                    }
                }
                if (items.size() > MAX_ROWS) {
                    throw new TracevaultException("a published table may have " + MAX_ROWS + " rows, and "
                            + publication.table() + " has more");
                }
            }
        }
        return items;
    }

    private void publish(Map.Entry<List<TableListing>, Map<String, PublishedCopy>> read) {
        isReading = false;
        if (isStopped) {
            return;
        }
        if (tableRequests != null) {
            tableRequests.failures().stream()
                    .filter(failure -> failure.contains("no room"))
                    .findFirst()
                    .ifPresent(this::warn);
            tableRequests.close();
        }
        Requests requests = peer.provider.requests(() -> {});
        tableRequests = requests;
        Map<Long, Item> before = new HashMap<>();
        copiesByNamespace.values().forEach(copy -> before.putAll(copy.items()));
        for (PublishedCopy copy : read.getValue().values()) {
            copy.items().forEach((instance, item) -> {
                if (before.remove(instance, item)) {
                    requests.renew(item, lifetime);
                } else {
                    requests.put(item, lifetime);
                }
            });
        }
        before.values().forEach(gone -> requests.put(gone, Duration.ZERO));
        copiesByNamespace = read.getValue();
        if (!listings.equals(read.getKey())) {
            listings = read.getKey();
            publishListings();
        }
    }

    private void warn(String reason) {
        if (!reason.equals(lastWarning)) {
            lastWarning = reason;
            peer.log.accept("Warning: publishing is incomplete: " + reason);
        }
    }
}
