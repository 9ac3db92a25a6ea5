package dev.tracevault.vault.scan;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.scope.Bounds;
import java.sql.Timestamp;
import java.util.Collection;
import org.apache.hadoop.hive.ql.io.sarg.PredicateLeaf;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgument;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgumentFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns a filter's conditions on times into an ORC search argument, so that ORC skips the row groups that cannot match.
 */
final class RowGroups {
    /** Bounds are widened by this margin, because ORC's statistics of times are less precise than the stored times. */
    private static final long MARGIN_MILLIS = 1000;

    private static final Bounds STORED_TIMES = new Bounds(0, RowWriter.MAX_MICROS);

    private RowGroups() {}

    /** Returns null if the filter has no condition on a time column among those that are read. */
    static @Nullable SearchArgument searchFor(Filter filter, Collection<Column> read) {
        Filter ofTimes = filter.keeping(test -> isSearchable(test, read));
        if (ofTimes.passesAll()) {
            return null;
        }
        SearchArgument.Builder search = SearchArgumentFactory.newBuilder().startAnd();
        add(ofTimes, search);
        return search.end().build();
    }

    private static boolean isSearchable(Filter test, Collection<Column> read) {
        return test instanceof Filter.Range range
                && range.column().type() == ColumnType.TIMESTAMP
                && !range.column().isEncrypted()
                && range.allowed().overlaps(STORED_TIMES)
                && read.contains(range.column());
    }

    private static void add(Filter filter, SearchArgument.Builder search) {
        if (filter instanceof Filter.And and) {
            search.startAnd();
            and.parts().forEach(part -> add(part, search));
            search.end();
        } else if (filter instanceof Filter.Or or) {
            search.startOr();
            or.parts().forEach(part -> add(part, search));
            search.end();
        } else if (filter instanceof Filter.Range range) {
            Bounds times = range.allowed().within(STORED_TIMES);
            search.between(
                    range.column().name(),
                    PredicateLeaf.Type.TIMESTAMP,
                    new Timestamp(times.first() / 1000 - MARGIN_MILLIS),
                    new Timestamp(times.last() / 1000 + MARGIN_MILLIS));
        }
    }
}
