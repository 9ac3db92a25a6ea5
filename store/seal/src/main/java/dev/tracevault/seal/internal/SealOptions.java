package dev.tracevault.seal.internal;

/** How to seal. */
public record SealOptions(SealCipher cipher, boolean compressed, int partBytes, int threads) {
    /** Also the most that a header may claim. */
    public static final int PART_BYTES = 16 << 20;

    public static SealOptions standard() {
        return new SealOptions(
                SealCipher.AES_256_GCM, false, PART_BYTES, Runtime.getRuntime().availableProcessors());
    }

    
}
