package dev.tracevault.cli.output;

import java.util.Locale;
import org.jline.utils.WCWidth;

/** Makes untrusted text safe to show in a terminal, and measures it. */
public final class TerminalText {
    private TerminalText() {}

    /** Spells out control characters, and the invisible ones that reorder or hide text. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int character = text.codePointAt(i);
            switch (Character.getType(character)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> escaped.append(spelling(character));
                default -> escaped.appendCodePoint(character);
            }
        }
        return escaped.toString();
    }

    /** The number of terminal columns that the text takes. The text must already be escaped. */
    static int width(String text) {
        int width = 0;
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int character = text.codePointAt(i);
            width += character < 0x80 ? 1 : Math.max(0, WCWidth.wcwidth(character));
        }
        return width;
    }

    private static String spelling(int character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format(Locale.ROOT, character <= 0xFF ? "\\x%02x" : "\\u{%x}", character);
        };
    }
}
