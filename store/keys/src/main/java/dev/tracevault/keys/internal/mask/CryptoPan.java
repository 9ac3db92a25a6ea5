package dev.tracevault.keys.internal.mask;

import dev.tracevault.model.IpAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/**
 * Prefix-preserving pseudonyms (Xu, Fan, Ammar and Moon, 2002): two addresses share as many leading bits after it as
 * before. Each bit is flipped by the first bit of an AES block made from the bits before it. Not thread-safe.
 */
final class CryptoPan {
    private static final int BLOCK_BYTES = 16;

    private final Cipher aes;
    private final long padHigh;
    private final long padLow;
    private final ByteBuffer blocks = ByteBuffer.allocate(128 * BLOCK_BYTES);
    private final byte[] encrypted = new byte[blocks.capacity()];

    /** The first half of the key is the AES key, and the second half makes the padding. */
    @SuppressWarnings("InsecureCryptoUsage") // The scheme uses AES as a function of single blocks.
    CryptoPan(byte[] key) {
        try {
            aes = Cipher.getInstance("AES/ECB/NoPadding");
            aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, 0, BLOCK_BYTES, "AES"));
            ByteBuffer pad = ByteBuffer.wrap(aes.doFinal(key, BLOCK_BYTES, BLOCK_BYTES));
            padHigh = pad.getLong();
            padLow = pad.getLong();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    IpAddress of(IpAddress address) {
        long high = address.ipv6() ? address.high() : address.low() << 32;
        blocks.clear();
        for (int bit = 0; bit < address.bits(); bit++) {
            blocks.putLong(padded(high, bit, padHigh)).putLong(padded(address.low(), bit - 64, padLow));
        }
        try {
            aes.doFinal(blocks.array(), 0, blocks.position(), encrypted);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return address.ipv6()
                ? new IpAddress(true, high ^ flips(0, 64), address.low() ^ flips(64, 128))
                : new IpAddress(false, 0, address.low() ^ flips(0, 32));
    }

    private static long padded(long value, int keptBits, long pad) {
        long padding = keptBits >= 64 ? 0 : -1L >>> Math.max(keptBits, 0);
        return (value & ~padding) | (pad & padding);
    }

    private long flips(int fromBit, int toBit) {
        long flips = 0;
        for (int bit = fromBit; bit < toBit; bit++) {
            flips = flips << 1 | (encrypted[bit * BLOCK_BYTES] >> 7 & 1);
        }
        return flips;
    }
}
