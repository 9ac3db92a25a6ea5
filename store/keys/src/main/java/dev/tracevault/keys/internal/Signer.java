package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tracevault.model.Digests;
import java.nio.ByteBuffer;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The public half of a vault's Ed25519 key. It checks signed JSON, whose last field is the signature of all the bytes
 * before that field's comma.
 *
 * @param hex the key's 32 bytes (RFC 8032)
 */
public record Signer(String hex) {
    static final String ALGORITHM = "Ed25519";

    /** What X.509 puts before the key's bytes (RFC 8410). */
    static final String X509_PREFIX = "302a300506032b6570032100";

    private static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");
    private static final String BEFORE_SIGNATURE = ",\n  \"signature\" : \"";
    private static final String AFTER_SIGNATURE = "\"\n}\n";
    private static final int ENDING_BYTES = BEFORE_SIGNATURE.length() + 128 + AFTER_SIGNATURE.length();
    private static final Pattern ENDING =
            Pattern.compile(Pattern.quote(BEFORE_SIGNATURE) + "([0-9a-f]{128})" + Pattern.quote(AFTER_SIGNATURE));

    public Signer {
        if (!FORM.matcher(hex).matches()) {
            throw new IllegalArgumentException("a signer is 64 hex digits");
        }
    }

    /** Finds the algorithm, so that its classes are ready. */
    public static void preload() {
        try {
            Signature.getInstance(ALGORITHM);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static String ending(byte[] signature) {
        return BEFORE_SIGNATURE + HexFormat.of().formatHex(signature) + AFTER_SIGNATURE;
    }

    /**
     * The vault's id, which is derived from its signer. Keys are bound to it, so they cannot be moved into a vault that
     * someone else signs.
     */
    public UUID vaultId() {
        ByteBuffer digest =
                ByteBuffer.wrap(Digests.sha256().digest(HexFormat.of().parseHex(hex)));
        return new UUID(digest.getLong(), digest.getLong());
    }

    public boolean hasSigned(byte[] json) {
        int signedBytes = Math.max(0, json.length - ENDING_BYTES);
        Matcher ending = ENDING.matcher(new String(json, signedBytes, json.length - signedBytes, ISO_8859_1));
        if (!ending.matches()) {
            return false;
        }
        try {
            Signature check = Signature.getInstance(ALGORITHM);
            check.initVerify(KeyFactory.getInstance(ALGORITHM)
                    .generatePublic(new X509EncodedKeySpec(HexFormat.of().parseHex(X509_PREFIX + hex))));
            check.update(json, 0, signedBytes);
            return check.verify(HexFormat.of().parseHex(ending.group(1)));
        } catch (InvalidKeyException | InvalidKeySpecException | SignatureException notOnTheCurve) {
            return false;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
