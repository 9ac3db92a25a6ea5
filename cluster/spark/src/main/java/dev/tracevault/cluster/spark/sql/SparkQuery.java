package dev.tracevault.cluster.spark.sql;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** One query on Spark. Its rows are fetched to the driver one partition at a time. */
final class SparkQuery implements QueryResult {
    private static final Map<DataType, ResultType> RESULT_TYPES = Map.ofEntries(
            Map.entry(DataTypes.BooleanType, ResultType.BOOLEAN),
            Map.entry(DataTypes.ByteType, ResultType.INTEGER),
            Map.entry(DataTypes.ShortType, ResultType.INTEGER),
            Map.entry(DataTypes.IntegerType, ResultType.INTEGER),
            Map.entry(DataTypes.LongType, ResultType.INTEGER),
            Map.entry(DataTypes.FloatType, ResultType.DOUBLE),
            Map.entry(DataTypes.DoubleType, ResultType.DOUBLE),
            Map.entry(DataTypes.StringType, ResultType.TEXT),
            Map.entry(DataTypes.TimestampType, ResultType.TIMESTAMP),
            Map.entry(DataTypes.TimestampNTZType, ResultType.TIMESTAMP),
            Map.entry(DataTypes.DateType, ResultType.DATE));

    private final SparkSession spark;
    private final SparkScans scans;
    private final String jobGroup = UUID.randomUUID().toString();
    private final AtomicBoolean closed = new AtomicBoolean();
    private List<ResultColumn> columns = List.of();
    private Iterator<Row> rows = Collections.emptyIterator();
    private @Nullable Row row;

    SparkQuery(SparkSession spark, SparkScans scans) {
        this.spark = spark;
        this.scans = scans;
    }

    void start(String sql) {
        rows = inJobGroup(() -> {
            VaultCatalog.of(spark).useScans(scans);
            Dataset<Row> result = ReadOnlySql.plan(spark, sql);
            columns = Stream.of(result.schema().fields())
                    .map(field ->
                            new ResultColumn(field.name(), resultType(field).orElse(ResultType.TEXT)))
                    .toList();
            return withOtherTypesAsText(result).toLocalIterator();
        });
    }

    double progress() {
        return scans.progress();
    }

    @Override
    public List<ResultColumn> columns() {
        return columns;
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
        if (value == null) {
            return null;
        }
        return switch (columns.get(index).type()) {
            case INTEGER -> ((Number) value).longValue();
            // Widening through its text keeps 0.1 from becoming 0.10000000149011612.
            case DOUBLE -> value instanceof Float single ? Double.valueOf(single.toString()) : value;
            case TIMESTAMP -> value instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : value;
            case BOOLEAN, DECIMAL, TEXT, DATE -> value;
        };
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

    /**
     * Runs a step in the query's job group, so that {@link #close} can cancel it. Even fetching a row may start a job,
     * which takes its group from the calling thread.
     */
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
        if (Stream.of(fields).allMatch(field -> resultType(field).isPresent())) {
            return result;
        }
        // Rename the columns by position first, because a query may give two columns the same name.
        String[] names =
                IntStream.range(0, fields.length).mapToObj(index -> "c" + index).toArray(String[]::new);
        return result.toDF(names)
                .select(IntStream.range(0, fields.length)
                        .mapToObj(index -> resultType(fields[index]).isPresent()
                                ? functions.col(names[index])
                                : functions.col(names[index]).cast(DataTypes.StringType))
                        .toArray(Column[]::new));
    }

    /** Empty for a type that must be cast to text. */
    private static Optional<ResultType> resultType(StructField field) {
        return field.dataType() instanceof DecimalType
                ? Optional.of(ResultType.DECIMAL)
                : Optional.ofNullable(RESULT_TYPES.get(field.dataType()));
    }
}
