package dev.tracevault.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.ColumnType;
import dev.tracevault.text.BadTextException;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out from all the cells of one file's column how they are to be read. */
final class ColumnProfile {
    /** These words stand for NULL among numbers and dates. In a column of text they stay, since NA is also Namibia. */
    private static final Set<String> NO_VALUE = Set.of("-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n");

    /** A format is given up once more than this many cells do not fit it. */
    private static final int MAX_MISFITS = 10;

    /** How well one format has fitted the cells so far. */
    private static final class Trial {
        long misfits;
        long firstMisfitLine;

        @Nullable
        Object latest;

        boolean sawFraction;
        boolean sawLongInteger;
    }

    private final String name;
    private final TableOptions options;
    private final ZoneId zone;
    private final Map<CellFormat, Trial> trials = new EnumMap<>(CellFormat.class);
    private long values;
    private boolean marksDisagree;
    private boolean ordersDisagree;
    private boolean sawComma;

    ColumnProfile(String name, TableOptions options, ZoneId zone) {
        this.name = name;
        this.options = options;
        this.zone = zone;
        Stream.of(CellFormat.values())
                .filter(format -> format.isAllowedBy(options))
                .forEach(format -> trials.put(format, new Trial()));
    }

    static boolean standsForNull(String cell) {
        return cell.length() <= 4 && NO_VALUE.contains(cell.toLowerCase(Locale.ROOT));
    }

    void add(String cell, long line) {
        if (standsForNull(cell)) {
            return;
        }
        values++;
        sawComma |= cell.indexOf(',') >= 0;
        trials.forEach((format, trial) -> {
            trial.latest = trial.misfits > MAX_MISFITS ? null : format.parse(cell, zone);
            if (trial.latest == null && trial.misfits++ == 0) {
                trial.firstMisfitLine = line;
            }
            trial.sawFraction |= trial.latest instanceof Double;
            trial.sawLongInteger |= trial.latest instanceof Long whole && !DecimalMark.fitsDouble(whole);
        });
        marksDisagree |= disagree(CellFormat.DECIMAL_POINT, CellFormat.DECIMAL_COMMA);
        ordersDisagree |= disagree(CellFormat.DAY_FIRST, CellFormat.MONTH_FIRST);
    }

    boolean isEmpty() {
        return values == 0;
    }

    /**
     * The format that every cell fits, if there is one.
     *
     * @throws BadTextException if two fit and give different values
     */
    Optional<CellFormat> format(boolean suitsDecimalCommas) throws BadTextException {
        Optional<CellFormat> first = trials.keySet().stream().filter(this::fits).findFirst();
        if (ordersDisagree && fits(CellFormat.DAY_FIRST) && fits(CellFormat.MONTH_FIRST)) {
            throw ambiguous("its dates may have the day or the month first; add --dates dmy or --dates mdy");
        }
        boolean marksInDoubt = fits(CellFormat.DECIMAL_POINT)
                ? marksDisagree && (sawComma || suitsDecimalCommas)
                : options.decimal() == null && !suitsDecimalCommas;
        if (fits(CellFormat.DECIMAL_COMMA) && marksInDoubt) {
            throw ambiguous("its commas or points may mark decimals, thousands or a list; add --decimal point or"
                    + " --decimal comma");
        }
        return first;
    }

    ColumnType typeIn(CellFormat format) {
        return switch (format) {
            case TRUTH -> ColumnType.BOOLEAN;
            case DECIMAL_POINT, DECIMAL_COMMA ->
                requireNonNull(trials.get(format)).sawFraction ? ColumnType.DOUBLE : ColumnType.BIGINT;
            case DAY_FIRST, MONTH_FIRST -> ColumnType.TIMESTAMP;
        };
    }

    /** A hint for the user, if the column's type may be unexpected. */
    Optional<String> hint(ColumnType type) {
        if (type != ColumnType.TEXT) {
            return Optional.of("the commas in the column " + name + " were read as part of numbers; if they separate"
                            + " the items of a list, add --text " + name)
                    .filter(any -> sawComma && type != ColumnType.TIMESTAMP && options.decimal() == null);
        }
        return trials.entrySet().stream()
                .min(Comparator.comparingLong(entry -> entry.getValue().misfits))
                .filter(best -> {
                    long misfits = best.getValue().misfits;
                    return misfits > 0 && misfits <= MAX_MISFITS && 2 * misfits <= values;
                })
                .map(best -> "the column " + name + " is text, because its value at line "
                        + best.getValue().firstMisfitLine + " is not " + best.getKey().description);
    }

    private boolean fits(CellFormat format) {
        Trial trial = trials.get(format);
        return trial != null && trial.misfits == 0 && !(trial.sawFraction && trial.sawLongInteger);
    }

    private boolean disagree(CellFormat one, CellFormat other) {
        return fits(one)
                && fits(other)
                && !Objects.equals(requireNonNull(trials.get(one)).latest, requireNonNull(trials.get(other)).latest);
    }

    private BadTextException ambiguous(String advice) {
        return new BadTextException(
                "the column " + name + " is ambiguous: " + advice + ", or keep it as it is with --text " + name);
    }
}
