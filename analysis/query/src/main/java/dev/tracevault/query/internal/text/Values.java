package dev.tracevault.query.internal.text;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Converts a result's values to exact text, in the same way for every format. */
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

    /**
     * Whether the value is a finite number. NaN and the infinities are written as text, because no format has a numeral
     * for them.
     */
    public static boolean isNumeral(@Nullable Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue());
    }
}
