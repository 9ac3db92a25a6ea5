package dev.tracevault.keys.internal;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A master key in a keystore.
 *
 * @param label distinguishes keys of the same name; usually empty
 * @param lent whether the key came from someone else, in which case it opens their data but never protects new data
 * @param secret in Base64; wrapped if the keystore has a passphrase
 */
public record StoredKey(String name, String label, String id, boolean lent, String secret) {
    static StoredKey generate(String name, String label, @Nullable SecretKey passphraseKey) {
        SecretKey key = SecretKey.generate();
        return new StoredKey(name, label, key.id(), false, "").withSecret(key, passphraseKey);
    }

    static StoredKey fromJson(JsonObject json) {
        return new StoredKey(
                json.text("name"),
                json.has("label") ? json.text("label") : "",
                json.text("id"),
                json.flag("lent"),
                json.base64Text("secret"));
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", name);
        if (!label.isEmpty()) {
            json.put("label", label);
        }
        json.put("id", id);
        if (lent) {
            json.put("lent", true);
        }
        json.put("secret", secret);
        return json;
    }

    /** Returns the key, or empty if it is damaged or the passphrase is wrong. */
    Optional<SecretKey> open(@Nullable SecretKey passphraseKey) {
        if (passphraseKey != null) {
            return passphraseKey.unwrap(secret, context());
        }
        return Optional.of(Base64.getDecoder().decode(secret))
                .filter(bytes -> bytes.length == SecretKey.KEY_BYTES)
                .map(SecretKey::new)
                .filter(key -> key.id().equals(id));
    }

    StoredKey withSecret(SecretKey key, @Nullable SecretKey passphraseKey) {
        String stored = passphraseKey == null
                ? Base64.getEncoder().encodeToString(key.exposeBytes())
                : passphraseKey.wrapToText(key, context());
        return new StoredKey(name, label, id, lent, stored);
    }

    StoredKey asLent() {
        return new StoredKey(name, label, id, true, secret);
    }

    @Override
    public String toString() {
        return "StoredKey[" + name + " " + id + "]";
    }

    private String context() {
        return "tracevault master key " + name + " " + id;
    }
}
