package dev.tracevault.federation.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Digests;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A step of a plan, which makes rows from its inputs' rows. */
public sealed interface Relation {
    /** A table's column, as all sites must give it. */
    record Attribute(String name, ColumnType type) {}

    /** Each site's own rows. */
    record Scan(String table, List<Attribute> columns) implements Relation {}

    record Filter(Relation input, Expression condition) implements Relation {}

    record Project(Relation input, List<Expression> expressions, List<String> names) implements Relation {}

    /** Both sides go to the owner of their key, where each row meets those of the other side that came before it. */
    record HashJoin(Relation left, List<Integer> leftKey, Relation right, List<Integer> rightKey) implements Relation {}

    /**
     * Each left row gets its matches from a table that is in the DHT already.
     *
     * @param right filters and projections over a scan, for which the fetched rows stand in
     */
    record FetchJoin(Relation left, int leftKey, Relation right, Publication publication) implements Relation {}

    /** Each site combines its own rows, and each group's owner the sites' parts. Its rows are the key and then the totals. */
    record Group(Relation input, List<Integer> key, List<Total> totals) implements Relation {}

    /** One row from each site, whose sum is 0 if the DHT holds just what the sites have. NULL if a site's copy is out of date. */
    record Balance(Publication publication) implements Relation {}

    /** For {@code count(*)} there is no argument. */
    record Total(Kind kind, List<Integer> argument) {
        public enum Kind {
            COUNT,
            COUNT_DISTINCT,
            SUM,
            AVG,
            MIN,
            MAX
        }
    }

    /** A table as sites keep it in the DHT. Copies under two pseudonym keys are apart. */
    record Publication(String table, String key, List<Attribute> columns, String pseudonymKeyId) {
        public String namespace() {
            return "table/"
                    + Digests.sha256Hex(Stream.concat(
                                            Stream.of(table, key, pseudonymKeyId),
                                            columns.stream()
                                                    .map(column -> column.name() + " "
                                                            + column.type().name()))
                                    .map(Object::toString)
                                    .collect(Collectors.joining("/"))
                                    .getBytes(UTF_8))
                            .substring(0, 12);
        }

        public int positionOf(String column) {
            return columns.stream().map(Attribute::name).toList().indexOf(column);
        }
    }
}
