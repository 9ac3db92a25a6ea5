package dev.tracevault.federation.plan;

import dev.tracevault.model.Micros;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeText;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares, converts and calculates single values as DuckDB does. Error messages never quote a value. */
public final class Scalars {
    private static final int MAX_TEXT_LENGTH = 1 << 18;

    private static final int MAX_PATTERN_LENGTH = 256;

    private Scalars() {}

    public static boolean isTrue(@Nullable Object value) {
        return value instanceof Boolean truth && truth;
    }

    /** Text is compared by code point. */
    public static int compare(Object one, Object two) {
        if (one instanceof Long first && two instanceof Long second) {
            return first.compareTo(second);
        }
        if (one instanceof String first && two instanceof String second) {
            int position = 0;
            int shared = Math.min(first.length(), second.length());
            while (position < shared && first.charAt(position) == second.charAt(position)) {
                position++;
            }
            return position == shared
                    ? first.length() - second.length()
                    : first.codePointAt(position) - second.codePointAt(position);
        }
        if (one instanceof Instant || two instanceof Instant) {
            return toTime(one).compareTo(toTime(two));
        }
        // Adding zero turns -0.0 into 0.0.
        return Double.compare(toDouble(one) + 0.0, toDouble(two) + 0.0);
    }

    static Object calculate(Object one, Object two, LongBinaryOperator exact, DoubleBinaryOperator real) {
        if (one instanceof Long first && two instanceof Long second) {
            return exact.applyAsLong(first, second);
        }
        return real.applyAsDouble(toDouble(one), toDouble(two)) + 0.0;
    }

    static Object divisor(Object value) {
        if (toDouble(value) == 0) {
            throw new TracevaultException("there was a division by zero; use nullif(x, 0)");
        }
        return value;
    }

    static String concat(String one, String two) {
        if (one.length() + two.length() > MAX_TEXT_LENGTH) {
            throw new TracevaultException("|| may make text of at most " + MAX_TEXT_LENGTH + " characters");
        }
        return one + two;
    }

    /** Backtracks only to the latest %. A regular expression could take exponential time instead. */
    static boolean isLike(String text, String pattern) {
        if (pattern.length() > MAX_PATTERN_LENGTH) {
            throw new TracevaultException("a pattern may have at most " + MAX_PATTERN_LENGTH + " characters");
        }
        int[] letters = text.codePoints().toArray();
        int[] wanted = pattern.codePoints().toArray();
        int next = 0;
        int afterWildcard = -1;
        int resumeAt = 0;
        for (int position = 0; position < letters.length; ) {
            if (next < wanted.length && wanted[next] == '%') {
                afterWildcard = ++next;
                resumeAt = position;
            } else if (next < wanted.length && (wanted[next] == '_' || wanted[next] == letters[position])) {
                next++;
                position++;
            } else if (afterWildcard >= 0) {
                next = afterWildcard;
                position = ++resumeAt;
            } else {
                return false;
            }
        }
        return IntStream.range(next, wanted.length).allMatch(position -> wanted[position] == '%');
    }

    static long toLong(Object value) {
        if (value instanceof Long whole) {
            return whole;
        }
        if (value instanceof String text && text.strip().matches("-?\\d{1,18}")) {
            return Long.parseLong(text.strip());
        }
        double real = toDouble(value);
        if (Double.isNaN(real) || Math.abs(real) >= 0x1p63) {
            throw new ArithmeticException();
        }
        return (long) Math.rint(real);
    }

    public static double toDouble(Object value) {
        try {
            return value instanceof Number number
                    ? number.doubleValue()
                    : value instanceof Boolean truth ? truth ? 1 : 0 : Double.parseDouble(value.toString());
        } catch (NumberFormatException e) {
            throw new TracevaultException("some text is not a number");
        }
    }

    static Instant toTime(Object value) {
        try {
            return value instanceof Instant time ? time : TimeText.absolute(value.toString());
        } catch (DateTimeException e) {
            throw new TracevaultException("some text is not a time such as '2026-01-05 09:30'");
        }
    }

    static Instant bucket(Instant time, double seconds) {
        long micros = Math.round(seconds * 1e6);
        if (micros < 1) {
            throw new TracevaultException("a window must last more than 0 seconds");
        }
        return Micros.toInstant(Micros.of(time) - Math.floorMod(Micros.of(time), micros));
    }
}
