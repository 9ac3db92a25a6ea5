package dev.tracevault.capture.stream;

import dev.tracevault.model.Bytes;

/** Converts a name from a packet to safe text. The name should be ASCII, but its sender can put any bytes there. */
public final class WireText {
    private WireText() {}

    /** Appends bytes in lower case. Any that is unprintable or in {@code reserved} becomes {@code \DDD}, as in zone files. */
    public static void appendName(StringBuilder out, byte[] bytes, int start, int length, String reserved) {
        for (int at = start; at < start + length; at++) {
            int value = Bytes.u8(bytes, at);
            if (value <= ' ' || value > '~' || value == '\\' || reserved.indexOf(value) >= 0) {
                out.append('\\').append(value / 100).append(value / 10 % 10).append(value % 10);
            } else {
                out.append(Character.toLowerCase((char) value));
            }
        }
    }
}
