package dev.tracevault.federation.sim;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.ColumnType;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The join from the PIER paper. R has ten rows for each row of S, half of each table passes its selection, and half of
 * the pairs pass a further condition. All rows share one padding string to save memory, but it counts in full whenever
 * a row is sent.
 */
final class Workload {
    static final String QUERY = "SELECT R.pkey, S.pkey AS skey, R.pad FROM r R, s S"
            + " WHERE R.num1 = S.pkey AND R.num2 >= 50 AND S.num2 >= 50 AND (R.num3 + S.num3) % 2 = 0";

    /** The padding brings a row of R to 1 kB, and a node's rows to 1 MB. */
    static final String PADDING = "x".repeat(960);

    private static final int R_ROWS = 1000;
    private static final int S_ROWS = R_ROWS / 10;

    private Workload() {}

    static MemorySite site(long seed, int number, int sites, boolean publishes) {
        return new MemorySite(listings(publishes), table -> {
            SplittableRandom random = new SplittableRandom(Tuples.hash(List.of(seed, (long) number, table)));
            return table.equals("r")
                    ? keys(number, R_ROWS)
                            .mapToObj(key -> Tuples.of(
                                    key,
                                    random.nextLong((long) sites * S_ROWS),
                                    random.nextLong(100),
                                    random.nextLong(100),
                                    PADDING))
                    : keys(number, S_ROWS).mapToObj(key -> Tuples.of(key, random.nextLong(100), random.nextLong(100)));
        });
    }

    /**
     * Each row of R matches one row of the same site's S and passes every condition, so the complete answer is known.
     */
    static MemorySite selfContainedSite(int number, int rows) {
        return new MemorySite(listings(true), table -> keys(number, rows)
                .mapToObj(key -> table.equals("r") ? Tuples.of(key, key, 50L, 0L, "") : Tuples.of(key, 50L, 0L)));
    }

    private static LongStream keys(int site, int rows) {
        return LongStream.range((long) site * rows, (site + 1L) * rows);
    }

    private static List<TableListing> listings(boolean publishes) {
        return List.of(
                new TableListing("r", columns("pkey", "num1", "num2", "num3", "pad"), R_ROWS, true, "", ""),
                new TableListing("s", columns("pkey", "num2", "num3"), S_ROWS, true, "", publishes ? "pkey" : ""));
    }

    private static List<Relation.Attribute> columns(String... names) {
        return Stream.of(names)
                .map(name -> new Relation.Attribute(name, name.equals("pad") ? ColumnType.TEXT : ColumnType.BIGINT))
                .toList();
    }
}
