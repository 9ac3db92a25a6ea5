package dev.tracevault.vault.view;

import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.vault.summary.Ranking;
import org.jspecify.annotations.Nullable;

/**
 * Says which rows a query's tables hold.
 *
 * @param takesShares whether {@code flows} and {@code connections} hold every row that overlaps the range, cut to it,
 *     as {@code traffic} always does. Otherwise they hold the rows that start in the range
 * @param windowMicros if not 0, rows that are cut to the range are also cut at the boundaries of windows of this length
 * @param ranking if not null, a summed view may leave out the groups that the query would not keep
 */
public record QueryScope(
        Scope scope,
        boolean takesShares,
        long windowMicros,
        @Nullable Ranking ranking) {
    public static QueryScope of(TimeRange range) {
        return new QueryScope(Scope.of(range), false, 0, null);
    }

    /** The scope for reports and rules, in which rows are cut to the range. */
    public static QueryScope sharing(Scope scope, long windowMicros) {
        return new QueryScope(scope, true, windowMicros, null);
    }

    public QueryScope within(TimeRange range) {
        return new QueryScope(scope.withRange(scope.range().within(range)), takesShares, windowMicros, ranking);
    }

    public QueryScope ranked(@Nullable Ranking promised) {
        return new QueryScope(scope, takesShares, windowMicros, promised);
    }
}
