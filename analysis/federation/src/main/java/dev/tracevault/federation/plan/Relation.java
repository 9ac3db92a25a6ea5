package dev.tracevault.federation.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Digests;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A step of a plan, which makes rows from its inputs' rows. */
public sealed interface Relation {
    /** A column of a table, with the type in which all sites must return it. */
    record Attribute(String name, ColumnType type) {}

    /** Reads each site's own rows of a table. */
    record Scan(String table, List<Attribute> columns) implements Relation {}

    record Filter(Relation input, Expression condition) implements Relation {}

    record Project(Relation input, List<Expression> expressions, List<String> names) implements Relation {}

    /**
     * A symmetric hash join. The rows of both sides are sent to the peer that owns their join key, which matches each
     * row with those that have already arrived from the other side.
     */
    record HashJoin(Relation left, List<Integer> leftKey, Relation right, List<Integer> rightKey) implements Relation {}

    /**
     * Looks up the matches of each left row in a table that is already published in the DHT.
     *
     * @param right filters and projections over a scan; the fetched rows take the place of the scanned ones
     */
    record FetchJoin(Relation left, int leftKey, Relation right, Publication publication) implements Relation {}

    /**
     * Each site aggregates its own rows, and the peer that owns a group's key merges the sites' partial results. An
     * output row holds the key's columns and then the aggregates.
     */
    record Group(Relation input, List<Integer> key, List<Total> totals) implements Relation {}

    /**
     * Checks a published table. Each site returns one number, and the numbers add up to 0 if the DHT holds exactly the
     * rows that the sites published. A site returns NULL if its published copy is out of date.
     */
    record Balance(Publication publication) implements Relation {}

    /** An aggregate function and the position of its argument. {@code count(*)} has no argument. */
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

    /** A table that sites publish in the DHT. Copies made with different pseudonym keys have different namespaces. */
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
