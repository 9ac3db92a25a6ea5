package dev.tracevault.seal.internal;

/** The settings for sealing a file. */
public record SealOptions(SealCipher cipher, boolean compressed, int partBytes, int threads) {
    /** The size of a part, which is also the largest that a header may declare. */
    public static final int PART_BYTES = 16 << 20;

    public static SealOptions standard() {
        return new SealOptions(
                SealCipher.AES_256_GCM, false, PART_BYTES, Runtime.getRuntime().availableProcessors());
    }
}
