package dev.tracevault.query.internal.text;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Decides which columns of a result give their numbers to JSON as strings. JavaScript, jq and pandas read a number as a
 * double, which would round an id. They also want one type in a column, so the choice is made for the whole column.
 */
public final class JsonColumns {
    /** From here on, a double cannot tell neighbouring integers apart. */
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

    /** Finds an id under another name, by its size. Give it as many rows as possible before writing the first. */
    public void inspect(List<? extends @Nullable Object> row) {
        for (int column = 0; column < row.size(); column++) {
            if (exactNumbers.get(column)
                    && row.get(column) instanceof Number number
                    && Math.abs(number.doubleValue()) >= FIRST_INEXACT) {
                quoted.set(column);
            }
        }
    }

    /** A value of a row that has been inspected, as null, a boolean, a number or a string. */
    public @Nullable Object jsonOf(int column, @Nullable Object value) {
        boolean isNumber = Values.isNumeral(value) && !quoted.get(column);
        return value == null || value instanceof Boolean || isNumber ? value : Values.text(value);
    }
}
