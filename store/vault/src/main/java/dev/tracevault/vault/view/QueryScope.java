package dev.tracevault.vault.view;

import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;

/**
 * What a query's tables hold.
 *
 * @param takesShares whether {@code flows} and {@code connections} hold every row that overlaps the range, cut to it, as
 *     {@code traffic} always does. Otherwise they hold the rows that start in it
 * @param windowMicros if not 0, rows that are cut to the range are also cut where windows of this length meet
 */
public record QueryScope(Scope scope, boolean takesShares, long windowMicros) {
    public static QueryScope of(TimeRange range) {
        return new QueryScope(Scope.of(range), false, 0);
    }

    /** As reports and rules see it. */
    public static QueryScope sharing(Scope scope, long windowMicros) {
        return new QueryScope(scope, true, windowMicros);
    }

    public QueryScope within(TimeRange range) {
        return new QueryScope(scope.withRange(scope.range().within(range)), takesShares, windowMicros);
    }
}
