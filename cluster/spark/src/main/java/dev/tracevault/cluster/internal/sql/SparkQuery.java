package dev.tracevault.cluster.internal.sql;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.QueryResult;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** One query's jobs, and its rows, which come to the driver a partition at a time. */
final class SparkQuery implements QueryResult {
    private static final Set<DataType> PLAIN_TYPES = Set.of(
            DataTypes.BooleanType,
            DataTypes.StringType,
            DataTypes.DateType,
            DataTypes.TimestampType,
            DataTypes.TimestampNTZType);

    private final SparkSession spark;
    private final SparkScans scans;
    private final String jobGroup = UUID.randomUUID().toString();
    private final AtomicBoolean closed = new AtomicBoolean();
    private List<String> columnNames = List.of();
    private Iterator<Row> rows = Collections.emptyIterator();
    private @Nullable Row row;

    SparkQuery(SparkSession spark, SparkScans scans) {
        this.spark = spark;
        this.scans = scans;
    }

    void start(String sql) {
        rows = inJobGroup(() -> {
            VaultCatalog.of(spark).show(scans);
            Dataset<Row> result = ReadOnlySql.plan(spark, sql);
            columnNames = List.of(result.columns());
            return withOtherTypesAsText(result).toLocalIterator();
        });
    }

    double progress() {
        return scans.progress();
    }

    @Override
    public List<String> columnNames() {
        return columnNames;
    }

    @Override
    public boolean next() {
        row = inJobGroup(() -> rows.hasNext() ? Optional.of(rows.next()) : Optional.<Row>empty())
                .orElse(null);
        return row != null;
    }

    @Override
    public @Nullable Object value(int index) {
        Object value = requireNonNull(row).get(index);
        if (value instanceof Float single) {
            return Double.valueOf(single.toString());
        }
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        return value instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : value;
    }

    @Override
    public List<String> notes() {
        return scans.notes();
    }

    /** Also stops the query's jobs. Any thread may call this. */
    @Override
    public void close() {
        scans.cancel();
        if (!closed.getAndSet(true) && !spark.sparkContext().isStopped()) {
            spark.sparkContext().cancelJobGroupAndFutureJobs(jobGroup);
        }
    }

    /** Fetching a row may start a job, which takes its group from the calling thread. */
    private <T> T inJobGroup(Callable<T> step) {
        requireOpen();
        spark.sparkContext().setJobGroup(jobGroup, "tracevault query", true);
        SparkSession.setActiveSession(spark);
        try {
            return step.call();
        } catch (Exception e) {
            requireOpen();
            close();
            throw SparkSqlErrors.explain(e);
        } finally {
            SparkSession.clearActiveSession();
            spark.sparkContext().clearJobGroup();
        }
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new TracevaultException("the query was cancelled");
        }
    }

    private static Dataset<Row> withOtherTypesAsText(Dataset<Row> result) {
        StructField[] fields = result.schema().fields();
        if (Stream.of(fields).allMatch(SparkQuery::isPlain)) {
            return result;
        }
        // A query may give two columns one name.
        String[] names =
                IntStream.range(0, fields.length).mapToObj(index -> "c" + index).toArray(String[]::new);
        return result.toDF(names)
                .select(IntStream.range(0, fields.length)
                        .mapToObj(index -> isPlain(fields[index])
                                ? functions.col(names[index])
                                : functions.col(names[index]).cast(DataTypes.StringType))
                        .toArray(Column[]::new));
    }

    private static boolean isPlain(StructField field) {
        return field.dataType() instanceof NumericType || PLAIN_TYPES.contains(field.dataType());
    }
}
