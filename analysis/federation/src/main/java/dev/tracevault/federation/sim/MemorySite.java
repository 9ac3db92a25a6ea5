package dev.tracevault.federation.sim;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.query.SiteData;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.scope.TimeRange;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A simulated site, whose rows are made as they are read. */
public record MemorySite(List<TableListing> listings, Function<String, Stream<List<@Nullable Object>>> rowsOf)
        implements SiteData, SiteData.View {
    private static final int BATCH_ROWS = 250;

    @Override
    public View now() {
        return this;
    }

    @Override
    public void audit(String asker, Plan plan, TimeRange range) {}

    @Override
    public Optional<PseudonymKey> pseudonymKey() {
        return Optional.empty();
    }

    @Override
    public String versionOf(String table) {
        return "";
    }

    @Override
    public Cursor open(Relation.Scan scan, Expression condition, TimeRange range, boolean withPseudonyms) {
        List<Relation.Attribute> columns = listings.stream()
                .filter(listing -> listing.table().equals(scan.table()))
                .findFirst()
                .orElseThrow()
                .columns();
        List<Integer> positions = scan.columns().stream().map(columns::indexOf).toList();
        Iterator<List<@Nullable Object>> rows = rowsOf.apply(scan.table()).iterator();
        return () -> {
            List<List<@Nullable Object>> batch = new ArrayList<>();
            while (batch.size() < BATCH_ROWS && rows.hasNext()) {
                batch.add(Tuples.pick(rows.next(), positions));
            }
            return batch;
        };
    }
}
