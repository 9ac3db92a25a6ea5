package dev.tracevault.vault.log;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.model.TracevaultException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The master keys that a user asked for, as URIs.
 *
 * @param forOthers the master key for the keys that {@code byKeyName} does not name
 */
public record MasterKeyChoice(
        Map<String, String> byKeyName, @Nullable String forOthers) {
    public static final MasterKeyChoice NONE = new MasterKeyChoice(Map.of(), null);

    public Optional<String> uriFor(String keyName) {
        return Optional.ofNullable(byKeyName.getOrDefault(keyName, forOthers));
    }

    /** Fails if a key's name is unknown or a URI is malformed. Call it before making any key. */
    public void check(List<String> keyNames, Keystore keystore) {
        for (String name : byKeyName.keySet()) {
            if (!keyNames.contains(name)) {
                throw new TracevaultException(
                        "the vault has no key '" + name + "'; its keys are " + String.join(", ", keyNames));
            }
        }
        keyNames.forEach(name -> uriFor(name).ifPresent(uri -> MasterKeys.resolve(uri, keystore)));
    }
}
