package dev.tracevault.collector.erasure.match;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.vault.scan.Row;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Undoes the escapes of URLs, JSON and syslog, which can hide a value or join it to the character before it. */
final class Escapes {
    /** A URL in another URL's query is escaped twice, and once more in an audited request. */
    private static final int MAX_LAYERS = 3;

    private Escapes() {}

    /** Tests the text as it is, and again after undoing each layer of escapes. Text without any is not copied. */
    static boolean inAnyLayer(byte[] text, int from, int to, Row.TextTest test) {
        if (test.test(text, from, to)) {
            return true;
        }
        byte[] plain = undo(text, from, to);
        for (int layer = 1; plain != null; layer++) {
            if (test.test(plain, 0, plain.length)) {
                return true;
            }
            plain = layer < MAX_LAYERS ? undo(plain, 0, plain.length) : null;
        }
        return false;
    }

    /** Returns null if the text has no escapes. */
    private static byte @Nullable [] undo(byte[] text, int from, int to) {
        ByteArrayOutputStream plain = null;
        int copied = from;
        for (int at = from; at < to - 1; at++) {
            if (text[at] != '%' && text[at] != '\\' && text[at] != '#') {
                continue;
            }
            int length = lengthAt(text, at, to);
            int value = length == 0 ? -1 : valueAt(text, at, length);
            if (value >= 0) {
                plain = plain == null ? new ByteArrayOutputStream(to - from) : plain;
                plain.write(text, copied, at - copied);
                if (text[at + 1] == 'u') {
                    plain.writeBytes(Character.toString(value).getBytes(UTF_8));
                } else {
                    plain.write(value);
                }
                copied = at + length;
                at = copied - 1;
            }
        }
        if (plain == null) {
            return null;
        }
        plain.write(text, copied, to - copied);
        return plain.toByteArray();
    }

    /** The length that an escape at this index would have, or 0 if none can be there. */
    private static int lengthAt(byte[] text, int at, int to) {
        int length =
                switch (text[at]) {
                    case '%' -> 3;
                    case '#' -> text[at + 1] == '0' ? 4 : 0; // rsyslog writes a line feed as #012.
                    default -> text[at + 1] == 'u' ? 6 : text[at + 1] == 'x' ? 4 : 2;
                };
        return at + length <= to ? length : 0;
    }

    /** Returns -1 if the bytes are no escape. */
    private static int valueAt(byte[] text, int at, int length) {
        if (text[at] != '\\') {
            return number(text, at + 1, at + length, text[at] == '%' ? 16 : 8);
        }
        return switch (text[at + 1]) {
            case 'u', 'x' -> number(text, at + 2, at + length, 16);
            case 'n', 'r', 't' -> ' ';
            case '\\', '"', '/' -> text[at + 1];
            default -> -1;
        };
    }

    private static int number(byte[] text, int from, int to, int radix) {
        int value = 0;
        for (int at = from; at < to; at++) {
            int digit = Ascii.hexValue(text[at]);
            if (digit < 0 || digit >= radix) {
                return -1;
            }
            value = value * radix + digit;
        }
        return value;
    }
}
