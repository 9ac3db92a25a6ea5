package dev.tracevault.model;

/**
 * A bit mixer for hash tables and identifiers. It is not cryptographic. Stored identifiers depend on its exact results.
 */
public final class Hashes {
    private Hashes() {}

    public static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 32);
    }
}
