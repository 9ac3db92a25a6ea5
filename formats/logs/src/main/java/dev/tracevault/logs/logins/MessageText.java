package dev.tracevault.logs.logins;

import org.jspecify.annotations.Nullable;

/** Cuts messages apart. Regular expressions would take several times as long. */
final class MessageText {
    private static final int MAX_DIGITS = 9;

    private MessageText() {}

    /** Returns -1 unless the range holds just a number. */
    static int number(String text, int from, int to) {
        if (to <= from || to - from > MAX_DIGITS) {
            return -1;
        }
        int value = 0;
        for (int at = from; at < to; at++) {
            int digit = text.charAt(at) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    static int wordEnd(String text, int from) {
        int space = text.indexOf(' ', from);
        return space < 0 ? text.length() : space;
    }

    /** The word that follows the first {@code label}, or an empty one. */
    static String wordAfter(String text, String label) {
        int at = text.indexOf(label);
        return at < 0 ? "" : text.substring(at + label.length(), wordEnd(text, at + label.length()));
    }

    static @Nullable String after(String text, String prefix) {
        return text.startsWith(prefix) ? text.substring(prefix.length()) : null;
    }

    /** What follows the prefix, up to the first {@code end}. */
    static @Nullable String between(String text, String prefix, String end) {
        int at = text.startsWith(prefix) ? text.indexOf(end, prefix.length()) : -1;
        return at < 0 ? null : text.substring(prefix.length(), at);
    }

    static String withoutSuffix(String text, String suffix) {
        return text.endsWith(suffix) ? text.substring(0, text.length() - suffix.length()) : text;
    }

    static @Nullable String unlessEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
