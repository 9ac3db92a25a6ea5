package dev.tracevault.vault.scan;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Packs a text of up to 15 digits and dots, such as an IPv4 address, into one number: four bits for each character, and
 * the length in the top four. That takes no branch for each character, so it is several times quicker than parsing.
 */
public final class PackedText {
    /** What {@link #pack} gives for any other text. */
    public static final long NONE = 0;

    public static final int MAX_LENGTH = 15;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    private PackedText() {}

    public static long pack(byte[] text, int start, int length) {
        if (length == 0 || length > MAX_LENGTH) {
            return NONE;
        }
        if (start + 2 * Long.BYTES > text.length) {
            return pack(Arrays.copyOfRange(text, start, start + 2 * Long.BYTES), 0, length);
        }
        long firstMask = -1L >>> (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES));
        long restMask = (1L << (Byte.SIZE * Math.max(0, length - Long.BYTES))) - 1;
        long first = (long) LONGS.get(text, start) & firstMask;
        long rest = (long) LONGS.get(text, start + Long.BYTES) & restMask;
        return (charactersOf(first) & firstMask) == first && (charactersOf(rest) & restMask) == rest
                ? (long) length << 60 | lowHalves(rest) << Integer.SIZE | lowHalves(first)
                : NONE;
    }

    public static boolean isPacked(long code) {
        return code >>> 60 != 0;
    }

    /** Writes the text at {@code start}, and returns its length. */
    public static int unpack(long packed, byte[] out, int start) {
        int length = (int) (packed >>> 60);
        for (int index = 0; index < length; index++) {
            out[start + index] = (byte) charactersOf(packed >>> (4 * index));
        }
        return length;
    }

    /** The character that the low half of each byte stands for: a digit, or from 10 on one of {@code *+,-./}. */
    private static long charactersOf(long bytes) {
        long halves = bytes & (0x0F * EACH_BYTE);
        long notDigits = (halves + 6 * EACH_BYTE) & (0x10 * EACH_BYTE);
        return halves | (0x30 * EACH_BYTE - notDigits);
    }

    /** Puts the low halves of eight bytes side by side. */
    private static long lowHalves(long bytes) {
        long halves = bytes & (0x0F * EACH_BYTE);
        halves = (halves | halves >>> 4) & 0x00FF_00FF_00FF_00FFL;
        halves = (halves | halves >>> 8) & 0x0000_FFFF_0000_FFFFL;
        return (halves | halves >>> 16) & 0xFFFF_FFFFL;
    }
}
