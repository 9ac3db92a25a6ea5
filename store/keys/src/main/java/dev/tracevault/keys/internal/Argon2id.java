package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.text.Normalizer;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/**
 * The settings with which a passphrase becomes a key (RFC 9106).
 *
 * @param salt in Base64
 */
public record Argon2id(int memoryKib, int passes, int lanes, String salt) {
    // The settings come from a file that is not yet authenticated, so they are bounded to keep a forged file from
    // stalling the process.
    private static final int MAX_MEMORY_KIB = 128 << 10;
    private static final int MAX_PASSES = 16;
    private static final int MAX_LANES = 16;

    /** The RFC's recommendation for little memory (section 4), with a new salt. */
    public static Argon2id generate() {
        return new Argon2id(64 << 10, 3, 4, Base64.getEncoder().encodeToString(SecretKey.randomBytes(16)));
    }

    public static Argon2id fromJson(JsonObject json) {
        return new Argon2id(
                json.numberWithin("memoryKib", 8 * MAX_LANES, MAX_MEMORY_KIB),
                json.numberWithin("passes", 1, MAX_PASSES),
                json.numberWithin("lanes", 1, MAX_LANES),
                json.base64Text("salt"));
    }

    public Map<String, Object> toJson() {
        return new TreeMap<>(Map.of("memoryKib", memoryKib, "passes", passes, "lanes", lanes, "salt", salt));
    }

    public SecretKey keyOf(String passphrase) {
        Argon2BytesGenerator generator = new Argon2BytesGenerator();
        generator.init(new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
                .withVersion(Argon2Parameters.ARGON2_VERSION_13)
                .withMemoryAsKB(memoryKib)
                .withIterations(passes)
                .withParallelism(lanes)
                .withSalt(Base64.getDecoder().decode(salt))
                .build());
        byte[] key = new byte[32];
        // Normalise, because keyboards differ in whether they type an accent as a separate character.
        generator.generateBytes(
                Normalizer.normalize(passphrase, Normalizer.Form.NFC).getBytes(UTF_8), key);
        return new SecretKey(key);
    }
}
