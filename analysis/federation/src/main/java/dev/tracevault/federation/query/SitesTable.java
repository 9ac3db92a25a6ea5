package dev.tracevault.federation.query;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.ColumnType;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table {@code sites}, in which every peer describes itself. */
final class SitesTable {
    static final TableListing LISTING = new TableListing(
            TableListing.SITES,
            List.of(
                    new Relation.Attribute("site", ColumnType.TEXT),
                    new Relation.Attribute("listens_on", ColumnType.TEXT),
                    new Relation.Attribute("keys_percent", ColumnType.DOUBLE),
                    new Relation.Attribute("shares", ColumnType.TEXT),
                    new Relation.Attribute("publishes", ColumnType.TEXT)),
            0,
            true,
            "",
            "");

    private SitesTable() {}

    static List<@Nullable Object> rowOf(Peer peer, SiteData.View view, Relation.Scan scan) {
        List<@Nullable Object> row = Tuples.of(
                peer.network.self().name(),
                peer.network.self().address(),
                100.0
                        * (double) peer.routing.keys().stream()
                                .mapToLong(KeyRange::size)
                                .sum()
                        / (double) KeyRange.KEYS,
                view.listings().stream().map(TableListing::table).collect(Collectors.joining(",")),
                view.listings().stream()
                        .filter(listing -> !listing.publishedKey().isEmpty())
                        .map(listing -> listing.table() + ":" + listing.publishedKey())
                        .collect(Collectors.joining(",")));
        return Tuples.pick(
                row, scan.columns().stream().map(LISTING.columns()::indexOf).toList());
    }
}
