package dev.tracevault.vault.file;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.policy.ColumnAccess;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgument;
import org.apache.orc.EncryptionVariant;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.jspecify.annotations.Nullable;

/** One open stripe of a data file: what ORC's statistics say of it, and then its rows. Scans read through it. Not thread-safe. */
public final class FileReader implements AutoCloseable {
    private final DataFile file;
    private final Path path;
    private final RandomInput input;
    private final Reader orc;
    private final int stripe;
    private final ColumnAccess access;
    private final long firstRow;
    private @Nullable StripeStatistics clearStatistics;
    private @Nullable RecordReader rows;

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

    /** Empty vectors for these columns. */
    public static VectorizedRowBatch newBatch(List<Column> columns, int maxRows) {
        return OrcFormat.schemaOf(columns).createRowBatch(maxRows);
    }

    public DataFile file() {
        return file;
    }

    public long rowCount() {
        return orc.getStripes().get(stripe).getNumberOfRows();
    }

    public boolean hasSeveralRowGroups() {
        return rowCount() > orc.getRowIndexStride();
    }

    /** Bounds on the {@code ts} of its rows. */
    public Bounds starts() {
        return times(Table.TS.name()).orElse(Bounds.ALL).within(file.starts());
    }

    /** Bounds on the {@code ts} and end time of its rows. */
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

    /** False for a column that is newer than the file. */
    public boolean has(Column column) {
        return idOf(column.name()) > 0;
    }

    /** False only if the column is NULL in all of its rows. It needs no key. */
    public boolean mayHaveValues(Column column) {
        return has(column)
                && inClear(column.name())
                        .map(values -> values.getNumberOfValues() > 0)
                        .orElse(true);
    }

    /** True only if the column has a value in all of its rows. It needs no key. */
    public boolean isNeverNull(Column column) {
        return inClear(column.name())
                .filter(values -> values.getNumberOfValues() == rowCount())
                .isPresent();
    }

    /** Whether this file has the column encrypted, whatever today's policy is. */
    public boolean isEncrypted(Column column) {
        return variantOf(column.name()).isPresent();
    }

    /** What the stripe holds in each of these columns. It needs the keys of those that it {@linkplain #isEncrypted encrypts}. */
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

    /** Begins to read these columns, and returns the batch to give to {@link #next}. Fails if a key is missing. */
    public VectorizedRowBatch start(List<Column> columns, @Nullable SearchArgument rowGroups, int maxRows) {
        List<Column> unmasked = access.require(file.table(), columns);
        StripeInformation place = orc.getStripes().get(stripe);
        // ORC reads a column that the file lacks as NULL.
        List<Column> asked = columns.stream()
                .map(column ->
                        unmasked.contains(column) || holdsPseudonymsToShow(column) ? column : underAbsentName(column))
                .toList();
        Reader.Options options =
                orc.options().schema(OrcFormat.schemaOf(asked)).range(place.getOffset(), place.getLength());
        if (rowGroups != null) {
            options.searchArgument(rowGroups, new String[0]);
        }
        rows = reading(() -> {
            requireUnmasked(unmasked);
            return orc.rows(options);
        });
        return newBatch(columns, maxRows);
    }

    /** The number within the stripe of the row that {@link #next} will give first. */
    public int nextRowNumber() {
        return (int) (reading(requireNonNull(rows)::getRowNumber) - firstRow);
    }

    /** Refills the batch; false at the end of the stripe. */
    public boolean next(VectorizedRowBatch batch) {
        return reading(() -> requireNonNull(rows).nextBatch(batch));
    }

    @Override
    public void close() {
        try (input) {
            if (rows != null) {
                rows.close();
            }
        } catch (IOException e) {
            throw FileErrors.cannot("close", path, e);
        }
    }

    /** ORC and its codecs report damage with all sorts of exceptions. */
    public static TracevaultException unreadable(Path file, Exception failure) {
        if (failure instanceof FileSystemException refused) {
            return FileErrors.cannot("read", file, refused);
        }
        String reason = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(TracevaultException.class::isInstance)
                .findFirst()
                .map(Throwable::getMessage)
                .orElse("it seems to be damaged (" + failure + "); restore it from a backup");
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
        // ORC keeps whole milliseconds.
        return inClear(column)
                .map(OrcProto.ColumnStatistics::getTimestampStatistics)
                .filter(times -> times.hasMinimumUtc() && times.hasMaximumUtc())
                .map(times -> new Bounds(times.getMinimumUtc() * 1000, times.getMaximumUtc() * 1000 + 999));
    }

    /** Empty for an encrypted column, whose statistics in clear are those of its mask. */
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

    /** A file from before a change of policy may have a masked column in clear, or under a key that the user holds. */
    private boolean holdsPseudonymsToShow(Column masked) {
        return access.hasPseudonyms(file.table(), masked)
                && variantOf(masked.name())
                        .filter(variant -> !reading(() -> isAvailable(variant)))
                        .isPresent();
    }

    private static Column underAbsentName(Column column) {
        return new Column(column.index(), "masked " + column.name(), column.type(), column.protection(), "");
    }

    /** ORC's answer to a key that it cannot use is the mask, with no error. */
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
