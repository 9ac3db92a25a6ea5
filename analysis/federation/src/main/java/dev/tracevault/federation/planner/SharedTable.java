package dev.tracevault.federation.planner;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.model.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;

/** One table of the whole federation, made of its sites' listings. */
final class SharedTable extends AbstractTable {
    final List<TableListing> listings;
    final Map<String, ColumnType> types = new LinkedHashMap<>();

    SharedTable(List<TableListing> listings) {
        this.listings = listings;
        listings.stream()
                .flatMap(listing -> listing.columns().stream())
                .forEach(column -> types.merge(column.name(), column.type(), TableListing::commonType));
    }

    /** Present only if all sites publish the table, and in the same way. */
    Optional<Relation.Publication> publication() {
        return listings.stream().map(TableListing::publication).distinct().count() == 1
                ? listings.get(0).publication()
                : Optional.empty();
    }

    /** The number of rows at the site that has the most. */
    long rows() {
        return listings.stream().mapToLong(TableListing::rows).max().orElse(0);
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory factory) {
        RelDataTypeFactory.Builder row = factory.builder();
        types.forEach((name, type) -> (switch (type) {
                    case BOOLEAN -> row.add(name, SqlTypeName.BOOLEAN);
                    case INTEGER, BIGINT -> row.add(name, SqlTypeName.BIGINT);
                    case DOUBLE -> row.add(name, SqlTypeName.DOUBLE);
                    case TEXT -> row.add(name, SqlTypeName.VARCHAR);
                    case TIMESTAMP -> row.add(name, SqlTypeName.TIMESTAMP, Dialect.TIME_DIGITS);
                })
                .nullable(true));
        return row.build();
    }
}
