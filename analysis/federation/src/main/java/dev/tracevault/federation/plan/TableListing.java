package dev.tracevault.federation.plan;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A site's description of a table that it shares. The federation's catalog consists of the distinct listings of all
 * sites.
 *
 * @param rows the number of rows, rounded down to a power of two
 * @param ignoresTimeRange whether a query sees all of the table's rows, whatever its time range
 * @param pseudonymKeyId empty unless the site shares the table only with pseudonyms
 * @param publishedKey the column by which the site publishes the table in the DHT; empty if it does not
 */
public record TableListing(
        String table,
        List<Relation.Attribute> columns,
        long rows,
        boolean ignoresTimeRange,
        String pseudonymKeyId,
        String publishedKey) {
    /** The table in which every peer describes itself. */
    public static final String SITES = "sites";

    private static final int FIELDS = 4;

    public static TableListing fromRow(String table, List<@Nullable Object> row) {
        return new TableListing(
                table,
                row.stream()
                        .skip(FIELDS)
                        .map(column -> (List<?>) requireNonNull(column))
                        .map(column -> new Relation.Attribute(
                                (String) column.get(0), ColumnType.valueOf((String) column.get(1))))
                        .toList(),
                (Long) requireNonNull(row.get(0)),
                Scalars.isTrue(row.get(1)),
                String.valueOf(row.get(2)),
                String.valueOf(row.get(3)));
    }

    public List<@Nullable Object> toRow() {
        return Stream.<Object>concat(
                        Stream.of(rows, ignoresTimeRange, pseudonymKeyId, publishedKey),
                        columns.stream()
                                .map(column ->
                                        List.of(column.name(), column.type().name())))
                .toList();
    }

    public boolean hasPseudonyms() {
        return !pseudonymKeyId.isEmpty();
    }

    public Optional<Relation.Publication> publication() {
        return publishedKey.isEmpty()
                ? Optional.empty()
                : Optional.of(new Relation.Publication(table, publishedKey, columns, pseudonymKeyId));
    }

    /** Returns why the site must refuse this scan, or empty if it can serve it. */
    public Optional<String> reasonToRefuse(Relation.Scan scan, boolean hasTimeRange, boolean withPseudonyms) {
        Map<String, ColumnType> types =
                columns.stream().collect(Collectors.toMap(Relation.Attribute::name, Relation.Attribute::type));
        for (Relation.Attribute column : scan.columns()) {
            ColumnType own = types.get(column.name());
            if (own == null || commonType(own, column.type()) != column.type()) {
                return Optional.of(
                        own == null
                                ? "it does not share " + table + "." + column.name()
                                : "the type of " + table + "." + column.name() + " has changed; ask again");
            }
        }
        if (hasTimeRange && !ignoresTimeRange && !types.containsKey(Table.TS.name())) {
            return Optional.of("it does not share " + table + ".ts, which a time range would reveal");
        }
        return hasPseudonyms() && !withPseudonyms
                ? Optional.of("it shares " + table + " only with pseudonyms; ask again")
                : Optional.empty();
    }

    /** Sites load their own files, so the same column may hold integers at one site and fractions at another. */
    public static ColumnType commonType(ColumnType one, ColumnType two) {
        Set<ColumnType> both = EnumSet.of(one, two);
        if (one == two) {
            return one;
        }
        if (!EnumSet.of(ColumnType.INTEGER, ColumnType.BIGINT, ColumnType.DOUBLE)
                .containsAll(both)) {
            return ColumnType.TEXT;
        }
        return both.contains(ColumnType.DOUBLE) ? ColumnType.DOUBLE : ColumnType.BIGINT;
    }
}
