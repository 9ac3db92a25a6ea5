package dev.tracevault.vault.file;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing array of numbers, each written seven bits at a time from the lowest, with the top bit set if more follow. */
public final class Varints {
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] bytes = new byte[64];
    private int size;

    public static long read(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public void add(long value) {
        if (size + MAX_NUMBER_BYTES > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }
}
