package dev.tracevault.federation.query;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.model.scope.TimeRange;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables that a site shares. Its methods may be slow, and are called off the peer's thread. */
public interface SiteData {
    /** Returns rows a batch at a time. An empty batch marks the end. */
    interface Cursor extends AutoCloseable {
        List<List<@Nullable Object>> next();

        /** Ends a call of {@link #next} early. Any thread may call this. */
        default void cancel() {}

        @Override
        default void close() {}
    }

    /** The site's data at one moment. */
    interface View {
        List<TableListing> listings();

        /** The key with which {@link #open} makes pseudonyms. */
        Optional<PseudonymKey> pseudonymKey();

        /** Returns a value that changes whenever the table's rows may have changed. */
        String versionOf(String table);

        /** Whether the table lacks rows in this range, because the site's vault is damaged. */
        default boolean isPartial(String table, TimeRange range) {
            return false;
        }

        /** The scan's table and columns must be in {@link #listings}. Rows that fail {@code condition} may be left out. */
        Cursor open(Relation.Scan scan, Expression condition, TimeRange range, boolean withPseudonyms);
    }

    View now();

    /** Called before a query reads anything. If it throws, the site does not answer. */
    void audit(String asker, Plan plan, TimeRange range);

    /** The federation's current pseudonym key, if this site has it. */
    Optional<PseudonymKey> pseudonymKey();
}
