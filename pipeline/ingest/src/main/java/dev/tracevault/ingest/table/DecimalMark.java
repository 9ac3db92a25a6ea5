package dev.tracevault.ingest.table;

import dev.tracevault.model.IpAddress;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads numbers that have a decimal point, or a decimal comma. The other mark may group thousands. */
public enum DecimalMark {
    POINT('.', ','),
    COMMA(',', '.');

    /** A double holds any number of this many digits exactly. */
    private static final int EXACT_DIGITS = 15;

    private final char mark;
    private final Pattern grouping;
    private final Pattern number;

    DecimalMark(char mark, char other) {
        // A plain space does not group thousands, because it also separates the parts of a phone number or a list of
        // ports.
        String groups = "[" + other + "\u00a0\u202f']";
        String fraction = "([" + mark + "]\\d+)?";
        this.mark = mark;
        this.grouping = Pattern.compile(groups);
        this.number = Pattern.compile("[-\u2212]?((0|[1-9]\\d*|[1-9]\\d{0,2}(" + groups + "\\d{3}){1,6})" + fraction
                + "|\\d" + fraction + "[eE][+-]?\\d{1,2})");
    }

    /**
     * Returns a {@code Long} or a {@code Double}. It returns null for text that is no number, and for text that would
     * lose something as one: leading zeros, a plus sign, an address, or more digits than a {@code Long} has.
     */
    @Nullable
    Number parse(String text) {
        if (!number.matcher(text).matches() || IpAddress.parse(text).isPresent()) {
            return null;
        }
        String plain = grouping.matcher(text).replaceAll("").replace(mark, '.').replace('\u2212', '-');
        try {
            if (StringUtils.containsAny(plain, '.', 'e', 'E')) {
                return Double.valueOf(plain);
            }
            return Long.valueOf(plain);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    static boolean fitsDouble(long value) {
        return Math.abs((double) value) < Math.pow(10, EXACT_DIGITS);
    }
}
