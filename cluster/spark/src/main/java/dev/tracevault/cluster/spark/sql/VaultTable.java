package dev.tracevault.cluster.spark.sql;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.view.View;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.internal.connector.SupportsPushDownCatalystFilters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A table as Spark sees it: its own columns, and then {@code day}. */
record VaultTable(View view, SparkScans scans) implements SupportsRead {
    static StructType schemaOf(List<Column> columns) {
        return new StructType(columns.stream()
                .map(column -> DataTypes.createStructField(
                        column.name(), column.equals(Scan.DAY) ? DataTypes.DateType : sparkType(column.type()), true))
                .toArray(StructField[]::new));
    }

    @Override
    public String name() {
        return view.shown().name();
    }

    @Override
    public org.apache.spark.sql.connector.catalog.Column[] columns() {
        return Stream.of(schemaOf(view.columns()).fields())
                .map(field -> org.apache.spark.sql.connector.catalog.Column.create(field.name(), field.dataType()))
                .toArray(org.apache.spark.sql.connector.catalog.Column[]::new);
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return new Builder();
    }

    private static DataType sparkType(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> DataTypes.BooleanType;
            case INTEGER -> DataTypes.IntegerType;
            case BIGINT -> DataTypes.LongType;
            case DOUBLE -> DataTypes.DoubleType;
            case TEXT -> DataTypes.StringType;
            case TIMESTAMP -> DataTypes.TimestampType;
        };
    }

    private final class Builder implements SupportsPushDownRequiredColumns, SupportsPushDownCatalystFilters {
        private List<String> wanted = List.of(schemaOf(view.columns()).fieldNames());
        private Filter conditions = Filter.ANY;

        @Override
        public void pruneColumns(StructType required) {
            wanted = List.of(required.fieldNames());
        }

        /** The scanner only skips some of the rows that fail the conditions, so Spark still applies them all. */
        @Override
        public Seq<Expression> pushFilters(Seq<Expression> filters) {
            conditions =
                    Filter.all(CollectionConverters.asJava(filters).stream().map(new SparkConditions(view)::translate));
            return filters;
        }

        @Override
        public Predicate[] pushedFilters() {
            return new Predicate[0];
        }

        @Override
        public VaultScan build() {
            return scans.newScan(
                    view,
                    view.scan(
                            view.columns().stream()
                                    .filter(column -> wanted.contains(column.name()))
                                    .toList(),
                            conditions));
        }
    }
}
