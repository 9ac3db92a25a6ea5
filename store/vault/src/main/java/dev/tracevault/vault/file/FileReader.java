package dev.tracevault.vault.file;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.policy.ColumnAccess;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgument;
import org.apache.orc.EncryptionVariant;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.jspecify.annotations.Nullable;

/** Reads one stripe of a data file: first ORC's statistics, and then the rows. Not thread-safe. */
public final class FileReader implements AutoCloseable {
    private static final int MAX_SEEKS = 4;

    private final DataFile file;
    private final Path path;
    private final RandomInput input;
    private final Reader orc;
    private final int stripe;
    private final ColumnAccess access;
    private final long firstRow;
    private final List<RecordReader> opened = new ArrayList<>();
    private @Nullable StripeStatistics clearStatistics;

    public FileReader(DataFile file, Path path, RandomInput input, Reader orc, int stripe, ColumnAccess access) {
        this.file = file;
        this.path = path;
        this.input = input;
        this.orc = orc;
        this.stripe = stripe;
        this.access = access;
        this.firstRow = orc.getStripes().subList(0, stripe).stream()
                .mapToLong(StripeInformation::getNumberOfRows)
                .sum();
    }

    /** Returns a batch with an empty vector for each of these columns. */
    public static VectorizedRowBatch newBatch(List<Column> columns, int maxRows) {
        return OrcFormat.schemaOf(columns).createRowBatch(maxRows);
    }

    public DataFile file() {
        return file;
    }

    public long rowCount() {
        return orc.getStripes().get(stripe).getNumberOfRows();
    }

    /** Takes numbers of the file's rows, and gives those that are in the stripe, counted from its start. */
    public Bounds rowsAmong(Bounds ofFile) {
        Bounds own = ofFile.within(new Bounds(firstRow, firstRow + rowCount() - 1));
        return own.isEmpty() ? Bounds.NONE : own.shifted(-firstRow);
    }

    public boolean hasSeveralRowGroups() {
        return rowCount() > orc.getRowIndexStride();
    }

    /** Bounds on the {@code ts} of the stripe's rows. */
    public Bounds starts() {
        return times(Table.TS.name()).orElse(Bounds.ALL).within(file.starts());
    }

    /** Bounds on the start and end times of the stripe's rows. */
    public Bounds span(Column endTime) {
        Bounds starts = starts();
        return new Bounds(
                starts.first(),
                Math.max(
                        starts.last(),
                        Math.min(
                                file.maxEndMicros(),
                                times(endTime.name()).orElse(Bounds.ALL).last())));
    }

    /** Whether the file has the column. It lacks those that were declared after it was written. */
    public boolean has(Column column) {
        return idOf(column.name()) > 0;
    }

    /** Returns false only if the column is known to be NULL in every row of the stripe. This needs no key. */
    public boolean mayHaveValues(Column column) {
        return has(column)
                && inClear(column.name())
                        .map(values -> values.getNumberOfValues() > 0)
                        .orElse(true);
    }

    /** Returns true only if the column is known to have a value in every row of the stripe. This needs no key. */
    public boolean isNeverNull(Column column) {
        return inClear(column.name())
                .filter(values -> values.getNumberOfValues() == rowCount())
                .isPresent();
    }

    /** Whether the column is encrypted in this file, whatever the current policy says. */
    public boolean isEncrypted(Column column) {
        return variantOf(column.name()).isPresent();
    }

    /**
     * Summarises these columns from the stripe's statistics. This needs the keys of the {@linkplain #isEncrypted
     * encrypted} ones.
     */
    public List<ValueSummary> summarise(List<Column> columns) {
        access.require(file.table(), columns.stream().filter(this::isEncrypted).toList());
        boolean[] included = new boolean[orc.getSchema().getMaximumId() + 1];
        columns.forEach(column -> included[idOf(column.name())] = true);
        StripeStatistics statistics =
                reading(() -> orc.getStripeStatistics(included).get(stripe));
        return columns.stream()
                .map(column -> idOf(column.name()) == 0
                        ? ValueSummary.ALL_NULL
                        : ValueSummary.of(statistics.getColumn(idOf(column.name())), rowCount()))
                .toList();
    }

    /** Prepares to read these columns, which costs nothing until rows are asked for. Fails if a key is missing. */
    public Rows rows(List<Column> columns, @Nullable SearchArgument rowGroups, int maxRows) {
        List<Column> unmasked = access.require(file.table(), columns);
        StripeInformation place = orc.getStripes().get(stripe);
        // A masked column is asked for under a name that the file lacks, so that ORC reads it as NULL.
        List<Column> asked = columns.stream()
                .map(column ->
                        unmasked.contains(column) || holdsPseudonymsToShow(column) ? column : underAbsentName(column))
                .toList();
        Reader.Options options =
                orc.options().schema(OrcFormat.schemaOf(asked)).range(place.getOffset(), place.getLength());
        if (rowGroups != null) {
            options.searchArgument(rowGroups, new String[0]);
        }
        reading(() -> {
            requireUnmasked(unmasked);
            return true;
        });
        return new Rows(columns, options, maxRows);
    }

    /** A position in some of the stripe's columns, with a vector for each of them. */
    public final class Rows {
        private final List<Column> columns;
        private final Reader.Options options;
        private final VectorizedRowBatch batch;
        private @Nullable RecordReader records;
        private boolean hasSought;

        private Rows(List<Column> columns, Reader.Options options, int maxRows) {
            this.columns = columns;
            this.options = options;
            this.batch = newBatch(columns, maxRows);
        }

        public ColumnVector vector(Column column) {
            return batch.cols[columns.indexOf(column)];
        }

        /** The number within the stripe of the row that {@link #next} will give first. */
        public int nextRowNumber() {
            return (int) (reading(() -> records().getRowNumber()) - firstRow);
        }

        /** Refills the vectors, and returns the number of rows; 0 at the end of the stripe. */
        public int next() {
            return reading(() -> records().nextBatch(batch)) ? batch.size : 0;
        }

        /** Makes {@link #next} start at this row of the stripe. */
        public void skipTo(int row) {
            // ORC decrypts a column's whole stream again at each seek, so after the first only a long gap is worth one.
            boolean isNear = hasSought && row - nextRowNumber() < rowCount() / MAX_SEEKS;
            while (isNear && nextRowNumber() + batch.getMaxSize() <= row) {
                next();
            }
            if (nextRowNumber() != row) {
                hasSought = true;
                reading(() -> {
                    records().seekToRow(firstRow + row);
                    return true;
                });
            }
        }

        private RecordReader records() throws IOException {
            if (records == null) {
                records = orc.rows(options);
                opened.add(records);
            }
            return records;
        }
    }

    @Override
    public void close() {
        try (input) {
            for (RecordReader records : opened) {
                records.close();
            }
        } catch (IOException e) {
            throw FileErrors.cannot("close", path, e);
        }
    }

    /**
     * Explains a failure to read a file. ORC and its codecs report damage with many kinds of exception, so an unknown
     * one is taken for damage.
     */
    public static TracevaultException unreadable(Path file, Exception failure) {
        if (failure instanceof NoSuchFileException) {
            return new TracevaultException(file + " is missing; " + DataFile.ADVICE, failure);
        }
        if (failure instanceof FileSystemException refused) {
            return FileErrors.cannot("read", file, refused);
        }
        String reason = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(TracevaultException.class::isInstance)
                .findFirst()
                .map(Throwable::getMessage)
                .orElse("it seems to be damaged (" + failure + "); " + DataFile.ADVICE);
        return new TracevaultException("cannot read " + file + ": " + reason, failure);
    }

    private <T> T reading(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw unreadable(path, e);
        }
    }

    /** ORC's number for a column, or 0 if the file lacks it. */
    private int idOf(String column) {
        return orc.getSchema().getFieldNames().indexOf(column) + 1;
    }

    private Optional<Bounds> times(String column) {
        // ORC's statistics drop the microseconds, so the upper bound is rounded up.
        return inClear(column)
                .map(OrcProto.ColumnStatistics::getTimestampStatistics)
                .filter(times -> times.hasMinimumUtc() && times.hasMaximumUtc())
                .map(times -> new Bounds(times.getMinimumUtc() * 1000, times.getMaximumUtc() * 1000 + 999));
    }

    /** The column's statistics. Empty for an encrypted column, whose unencrypted statistics describe only its mask. */
    private Optional<OrcProto.ColumnStatistics> inClear(String column) {
        int id = idOf(column);
        if (id == 0 || variantOf(column).isPresent()) {
            return Optional.empty();
        }
        if (clearStatistics == null) {
            clearStatistics = reading(() -> orc.getVariantStripeStatistics(null).get(stripe));
        }
        return Optional.of(clearStatistics.getColumn(id));
    }

    private Optional<EncryptionVariant> variantOf(String column) {
        int id = idOf(column);
        return Stream.of(orc.getEncryptionVariants())
                .filter(variant -> variant.getRoot().getId() == id)
                .findFirst();
    }

    /**
     * Whether reading the column gives its pseudonyms. A file from before a change of policy may instead have it in
     * clear, or under a key that the user holds, and reading it would reveal the real values.
     */
    private boolean holdsPseudonymsToShow(Column masked) {
        return access.hasPseudonyms(file.table(), masked)
                && variantOf(masked.name())
                        .filter(variant -> !reading(() -> isAvailable(variant)))
                        .isPresent();
    }

    private static Column underAbsentName(Column column) {
        return new Column(column.index(), "masked " + column.name(), column.type(), column.protection(), "");
    }

    /** Fails unless each column can be decrypted. ORC itself would silently return the mask instead. */
    private void requireUnmasked(List<Column> columns) {
        for (Column column : columns) {
            variantOf(column.name()).filter(variant -> !isAvailable(variant)).ifPresent(variant -> {
                throw new TracevaultException(
                        "the key '" + variant.getKeyDescription().getKeyName() + "' cannot decrypt " + column.name());
            });
        }
    }

    private static boolean isAvailable(EncryptionVariant variant) {
        return variant.getKeyDescription().isAvailable();
    }
}
