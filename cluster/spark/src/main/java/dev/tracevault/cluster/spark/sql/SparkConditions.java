package dev.tracevault.cluster.spark.sql;

import dev.tracevault.model.Micros;
import dev.tracevault.model.Table;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.TimeCondition;
import java.time.Instant;
import java.time.LocalDate;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Or;
import org.jspecify.annotations.Nullable;

/**
 * Translates Spark's conditions on {@code ts} and {@code day} into the scanner's filter. Any other condition lets every
 * row pass.
 */
final class SparkConditions {
    private SparkConditions() {}

    static Filter translate(org.apache.spark.sql.sources.Filter condition) {
        if (condition instanceof And both) {
            return translate(both.left()).and(translate(both.right()));
        }
        if (condition instanceof Or either) {
            return Filter.any(Stream.of(translate(either.left()), translate(either.right())));
        }
        if (condition instanceof In in) {
            return Filter.any(Stream.of(in.values()).map(value -> compare(in.attribute(), TimeCondition.EQUAL, value)));
        }
        if (condition instanceof EqualTo equal) {
            return compare(equal.attribute(), TimeCondition.EQUAL, equal.value());
        }
        if (condition instanceof LessThan less) {
            return compare(less.attribute(), TimeCondition.BEFORE, less.value());
        }
        if (condition instanceof LessThanOrEqual atMost) {
            return compare(atMost.attribute(), TimeCondition.AT_MOST, atMost.value());
        }
        if (condition instanceof GreaterThan greater) {
            return compare(greater.attribute(), TimeCondition.AFTER, greater.value());
        }
        if (condition instanceof GreaterThanOrEqual atLeast) {
            return compare(atLeast.attribute(), TimeCondition.AT_LEAST, atLeast.value());
        }
        return Filter.ANY;
    }

    private static Filter compare(String column, TimeCondition condition, @Nullable Object constant) {
        if (column.equals(Table.TS.name()) && constant instanceof Instant time) {
            return condition.toFilter(1, Micros.of(time));
        }
        if (column.equals(Scan.DAY.name()) && constant instanceof LocalDate day) {
            return condition.toFilter(TimeCondition.DAY_MICROS, TimeUnit.DAYS.toMicros(day.toEpochDay()));
        }
        return Filter.ANY;
    }
}
