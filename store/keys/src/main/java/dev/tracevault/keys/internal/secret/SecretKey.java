package dev.tracevault.keys.internal.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Digests;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * An AES-256 key that can wrap other keys. Its bytes leave only through {@link #exposeBytes}.
 *
 * <p>A wrapped key is AES-GCM output: {@code nonce (12) | encrypted key (32) | tag (16)}. Nonces are random, which is
 * safe for 2^32 wraps under one key (NIST SP 800-38D, section 8.3).
 */
public final class SecretKey {
    public static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final int WRAPPED_BYTES = NONCE_BYTES + KEY_BYTES + TAG_BYTES;
    private static final int ID_DIGITS = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Finding a cipher takes longer than decrypting a page of an index. */
    private static final ThreadLocal<Cipher> DECRYPTERS = ThreadLocal.withInitial(SecretKey::newCipher);

    private final byte[] bytes;

    public SecretKey(byte[] bytes) {
        if (bytes.length != KEY_BYTES) {
            throw new IllegalArgumentException("a key has " + KEY_BYTES + " bytes, not " + bytes.length);
        }
        this.bytes = bytes.clone();
    }

    public static SecretKey generate() {
        return new SecretKey(randomBytes(KEY_BYTES));
    }

    /** Runs the cipher once, so that its classes are ready. */
    public static void preload() {
        SecretKey zeros = derive(new byte[KEY_BYTES], "");
        zeros.decrypt(new byte[WRAPPED_BYTES], "");
    }

    /** Derives a key for one use from a secret of any length, as the HMAC-SHA-256 of the context. */
    public static SecretKey derive(byte[] secret, String context) {
        return new SecretKey(hmac(secret).doFinal(context.getBytes(UTF_8)));
    }

    /** HMAC-SHA-256 under this key. */
    public Mac newHmac() {
        return hmac(bytes);
    }

    /** A fingerprint that is safe to show. */
    public String id() {
        return Digests.sha256Hex(bytes).substring(0, ID_DIGITS);
    }

    public byte[] exposeBytes() {
        return bytes.clone();
    }

    /** Encrypts another key. The result unwraps only with this key and the same {@code context}. */
    public byte[] wrap(SecretKey key, String context) {
        return encrypt(key.bytes, context);
    }

    /** Empty if the bytes were altered, or wrapped by another key or in another context. */
    public Optional<SecretKey> unwrap(byte[] wrapped, String context) {
        return wrapped.length == WRAPPED_BYTES ? decrypt(wrapped, context).map(SecretKey::new) : Optional.empty();
    }

    /** Encrypts a message that fits in memory. The result is laid out like a wrapped key. */
    public byte[] encrypt(byte[] plaintext, String context) {
        byte[] encrypted = Arrays.copyOf(randomBytes(NONCE_BYTES), NONCE_BYTES + plaintext.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, encrypted, context)
                    .doFinal(plaintext, 0, plaintext.length, encrypted, NONCE_BYTES);
            return encrypted;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Empty if the bytes were altered, or encrypted by another key or in another context. */
    public Optional<byte[]> decrypt(byte[] encrypted, String context) {
        if (encrypted.length < NONCE_BYTES + TAG_BYTES) {
            return Optional.empty();
        }
        try {
            return Optional.of(cipher(Cipher.DECRYPT_MODE, encrypted, context)
                    .doFinal(encrypted, NONCE_BYTES, encrypted.length - NONCE_BYTES));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As {@link #wrap}, in Base64. */
    public String wrapToText(SecretKey key, String context) {
        return Base64.getEncoder().encodeToString(wrap(key, context));
    }

    public Optional<SecretKey> unwrap(String base64, String context) {
        return unwrap(Base64.getDecoder().decode(base64), context);
    }

    @Override
    public String toString() {
        return "SecretKey[hidden]";
    }

    private static Mac hmac(byte[] secret) {
        try {
            Mac hmac = Mac.getInstance("HmacSHA256");
            hmac.init(new SecretKeySpec(secret, "HmacSHA256"));
            return hmac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Cipher cipher(int mode, byte[] wrapped, String context) throws GeneralSecurityException {
        Cipher cipher = mode == Cipher.DECRYPT_MODE ? DECRYPTERS.get() : newCipher();
        GCMParameterSpec nonce = new GCMParameterSpec(TAG_BYTES * Byte.SIZE, wrapped, 0, NONCE_BYTES);
        cipher.init(mode, new SecretKeySpec(bytes, "AES"), nonce);
        cipher.updateAAD(context.getBytes(UTF_8));
        return cipher;
    }

    private static Cipher newCipher() {
        try {
            return Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static byte[] randomBytes(int count) {
        byte[] random = new byte[count];
        RANDOM.nextBytes(random);
        return random;
    }
}
