package dev.tracevault.seal.internal;

import dev.tracevault.keys.internal.secret.SecretKey;
import java.security.GeneralSecurityException;
import java.util.Locale;

/** The ciphers for a sealed file's parts. */
public enum SealCipher {
    AES_256_GCM,
    AES_CBC,
    DESEDE_CBC,
    DES_CBC;

    public static SealCipher named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public boolean isWeak() {
        return this == DESEDE_CBC || this == DES_CBC;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    PartCipher keyed(SecretKey fileKey) throws GeneralSecurityException {
        return switch (this) {
            case AES_256_GCM -> new GcmCipher(fileKey);
            case AES_CBC -> new CbcCipher("AES", 32, 16, fileKey);
            case DESEDE_CBC -> new CbcCipher("DESede", 24, 8, fileKey);
            case DES_CBC -> new CbcCipher("DES", 8, 8, fileKey);
        };
    }
}
