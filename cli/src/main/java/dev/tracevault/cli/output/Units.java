package dev.tracevault.cli.output;

import dev.tracevault.query.internal.text.Values;
import java.util.List;
import java.util.Locale;

/** Rounded quantities for people to read. Prefixes are decimal: 1 kB is 1,000 bytes. */
public final class Units {
    private static final List<String> PREFIXES = List.of("", "k", "M", "G", "T", "P", "E");
    // A value from here up would round to 1000 at three digits, so it takes the next prefix.
    private static final double NEXT_PREFIX = 999.5;

    private Units() {}

    public static String bytes(double bytes) {
        return prefixed(bytes, "B");
    }

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Such as "1 file" and "2,000 files". */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String micros(double micros) {
        if (Math.abs(micros) < NEXT_PREFIX) {
            return rounded(micros) + " µs";
        }
        return Math.abs(micros) < NEXT_PREFIX * 1e3 ? rounded(micros / 1e3) + " ms" : rounded(micros / 1e6) + " s";
    }

    /** Formats a number in the unit that its column's name implies. */
    static String inColumn(String column, Number number) {
        double value = number.doubleValue();
        if (isNamed(column, "bytes")) {
            return bytes(value);
        }
        if (isNamed(column, "bits_per_second")) {
            return prefixed(value, "bit/s");
        }
        if (isNamed(column, "packets_per_second")) {
            return prefixed(value, "pkt/s");
        }
        if (isNamed(column, "us")) {
            return micros(value);
        }
        if (isNamed(column, "percent")) {
            return String.format(Locale.ROOT, "%.1f%%", value);
        }
        // Other numbers, such as ports and ids, identify things, so they get no thousands separators.
        boolean isCount = isNamed(column, "packets") || isNamed(column, "flows") || isNamed(column, "rows");
        return isCount ? count(Math.round(value)) : Values.text(number);
    }

    private static boolean isNamed(String column, String unit) {
        return column.equals(unit) || column.endsWith("_" + unit);
    }

    private static String prefixed(double value, String unit) {
        double scaled = value;
        int prefix = 0;
        while (Math.abs(scaled) >= NEXT_PREFIX && prefix < PREFIXES.size() - 1) {
            scaled /= 1000;
            prefix++;
        }
        String digits = prefix == 0 && scaled == Math.rint(scaled) ? Long.toString((long) scaled) : rounded(scaled);
        return digits + " " + PREFIXES.get(prefix) + unit;
    }

    private static String rounded(double value) {
        double size = Math.abs(value);
        return String.format(Locale.ROOT, size >= 99.95 ? "%.0f" : size >= 9.995 ? "%.1f" : "%.2f", value);
    }
}
