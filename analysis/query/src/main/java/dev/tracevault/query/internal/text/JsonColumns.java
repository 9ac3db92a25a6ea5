package dev.tracevault.query.internal.text;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Decides which numeric columns of a result are written to JSON as strings. JavaScript, jq and pandas read a number as
 * a double, which would round a 64-bit id. They also expect one type in a column, so the choice is made for the whole
 * column.
 */
public final class JsonColumns {
    /** From this magnitude up, a double cannot represent every integer. */
    private static final double FIRST_INEXACT = 0x1p53;

    private final BitSet quoted = new BitSet();
    private final BitSet exactNumbers = new BitSet();

    public JsonColumns(List<ResultColumn> columns) {
        for (int column = 0; column < columns.size(); column++) {
            String name = columns.get(column).name().toLowerCase(Locale.ROOT);
            quoted.set(column, name.equals("id") || name.endsWith("_id"));
            ResultType type = columns.get(column).type();
            exactNumbers.set(column, type == ResultType.INTEGER || type == ResultType.DECIMAL);
        }
    }

    /**
     * Marks each column in which this row has a number too large for a double, such as an id under an alias. Inspect as
     * many rows as possible before writing the first.
     */
    public void inspect(List<? extends @Nullable Object> row) {
        for (int column = 0; column < row.size(); column++) {
            if (exactNumbers.get(column)
                    && row.get(column) instanceof Number number
                    && Math.abs(number.doubleValue()) >= FIRST_INEXACT) {
                quoted.set(column);
            }
        }
    }

    /** Converts a value to null, a Boolean, a Number or a String. Its row must have been inspected. */
    public @Nullable Object jsonOf(int column, @Nullable Object value) {
        boolean isNumber = Values.isNumeral(value) && !quoted.get(column);
        return value == null || value instanceof Boolean || isNumber ? value : Values.text(value);
    }
}
