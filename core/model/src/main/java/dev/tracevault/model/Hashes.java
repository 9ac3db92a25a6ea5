package dev.tracevault.model;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A bit mixer for hash tables and identifiers. It is not cryptographic. Stored identifiers depend on its exact results.
 */
public final class Hashes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Hashes() {}

    public static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 32);
    }

    /** Hashes a text eight bytes at a time. The result is not for storing. */
    public static long ofText(byte[] text, int start, int length, long seed) {
        int last = start + length - Long.BYTES;
        long hash = seed + length;
        for (int at = start; at < last; at += Long.BYTES) {
            hash = mix(hash + (long) WORDS.get(text, at));
        }
        // The last eight bytes are read as one word, which may overlap the previous word. A shorter text is read byte
        // by byte.
        long rest = last >= start ? (long) WORDS.get(text, last) : 0;
        for (int at = start; last < start && at < last + Long.BYTES; at++) {
            rest = (rest << Byte.SIZE) | (text[at] & 0xFF);
        }
        return mix(hash) ^ rest;
    }
}
