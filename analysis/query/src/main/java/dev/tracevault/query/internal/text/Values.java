package dev.tracevault.query.internal.text;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The exact text of a result's values, which every format shares. */
public final class Values {
    private static final double SMALLEST_PLAIN = 1e-12;
    private static final double LARGEST_PLAIN = 1e21;

    private Values() {}

    public static String text(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Double number && Math.abs(number) >= SMALLEST_PLAIN && Math.abs(number) < LARGEST_PLAIN) {
            BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
            return digits.setScale(Math.max(1, digits.scale())).toPlainString();
        }
        return value.toString();
    }

    /** Not-a-number and the infinities are not: no format has a numeral for them. */
    public static boolean isNumeral(@Nullable Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue());
    }
}
