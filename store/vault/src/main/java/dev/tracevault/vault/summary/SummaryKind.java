package dev.tracevault.vault.summary;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The sums that each file of flows stores, from the smallest to the largest. A stored summary keeps its meaning, so a
 * change of dimensions needs a new name.
 */
@SuppressWarnings("ImmutableEnumChecker") // Columns and their lists are immutable.
public enum SummaryKind {
    HOURS(
            Shape.TRAFFIC,
            Duration.ofHours(1),
            Table.SENSOR,
            Traffic.EXPORTER,
            Traffic.PROTOCOL,
            Traffic.IN_INTERFACE,
            Traffic.OUT_INTERFACE),
    SERVICES(Shape.TRAFFIC, Duration.ZERO, Traffic.PROTOCOL, Traffic.SERVER_PORT),
    MINUTES(
            Shape.TRAFFIC,
            Duration.ofMinutes(1),
            Table.SENSOR,
            Traffic.EXPORTER,
            Traffic.PROTOCOL,
            Traffic.IN_INTERFACE,
            Traffic.OUT_INTERFACE),
    SOURCES(Shape.TRAFFIC, Duration.ZERO, Traffic.SRC_IP),
    DESTINATIONS(Shape.TRAFFIC, Duration.ZERO, Traffic.DST_IP),
    /** The rows as each observer reported them, by the five minutes in which they began. */
    TOTALS(Shape.STORED, Duration.ofMinutes(5), Table.SENSOR, Table.SOURCE_ID);

    /** Sums by address are divided among this many pages by hash, so that each page can be merged across files by itself. */
    static final int ADDRESS_PAGES = 16;

    final Shape shape;

    /** The length of its periods; 0 if it sums the whole file. */
    final long resolutionMicros;

    /** The first is {@code ts}, if it has periods. */
    final List<Column> dimensions;

    SummaryKind(Shape shape, Duration resolution, Column... others) {
        this.shape = shape;
        this.resolutionMicros = TimeUnit.MICROSECONDS.convert(resolution);
        this.dimensions = Stream.concat(resolution.isZero() ? Stream.empty() : Stream.of(Table.TS), Stream.of(others))
                .toList();
    }

    public long resolutionMicros() {
        return resolutionMicros;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    String section() {
        return "summary " + this;
    }

    boolean isByAddress() {
        return this == SOURCES || this == DESTINATIONS;
    }

    /** The scan of the rows that it is computed from. */
    Scan scan() {
        return SummedRows.scanOfRows(new Scan(shape, dimensions, Bounds.ALL, resolutionMicros, Filter.ANY, Filter.ANY));
    }

    /** The place among its dimensions of a column of flows or traffic, or -1. */
    int placeOf(Column column) {
        return dimensions.stream().map(Column::name).toList().indexOf(column.name());
    }

    /** Whether it holds all that a summed scan asks of a file's rows. */
    boolean answers(Scan scan, DataFile file) {
        List<Column> asked = SummedRows.dimensionsOf(scan);
        if (scan.shape() != shape
                || Stream.concat(asked.stream(), scan.filter().columns()).anyMatch(column -> placeOf(column) < 0)) {
            return false;
        }
        Bounds range = scan.range();
        boolean fitsWindows = scan.windowMicros() == 0 ? !asked.contains(Table.TS) : isBoundary(scan.windowMicros());
        return fitsWindows
                && (range.first() <= file.minTsMicros() || isBoundary(range.first()))
                && (range.last() >= file.maxEndMicros() || isBoundary(range.last() + 1));
    }

    private boolean isBoundary(long micros) {
        return resolutionMicros > 0 && micros % resolutionMicros == 0;
    }
}
