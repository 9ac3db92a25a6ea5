package dev.tracevault.keys.internal;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * One of a vault's keys, as the vault stores it. The master key opens the envelope, and the key inside unwraps every
 * version. So opening takes one request to a KMS, however often the key has been rotated.
 *
 * @param masterKey the master key's URI
 * @param versions the wrapped versions in Base64, from version 1 on
 */
public record WrappedKey(String name, String masterKey, String envelope, List<String> versions) {

    @Override
    public int hashCode() {
        return envelope.hashCode();
    }

    /**
     * Wraps the versions under a new envelope. An old one is never reused, as someone who could once open it may have
     * kept its key.
     */
    public static WrappedKey wrap(
            UUID vaultId, String name, List<SecretKey> versions, String masterKey, Keystore keystore) {
        MasterKey.Issued issued = MasterKeys.resolve(masterKey, keystore).issue(new Purpose(vaultId.toString(), name));
        List<String> wrapped = IntStream.range(0, versions.size())
                .mapToObj(index -> issued.key().wrapToText(versions.get(index), context(vaultId, name, index + 1)))
                .toList();
        WrappedKey key = new WrappedKey(name, masterKey, issued.envelope(), wrapped);
        // Check that the key opens, because a KMS may allow generating a key but not decrypting it.
        key.unwrap(vaultId, keystore);
        return key;
    }

    public static WrappedKey fromJson(JsonObject json) {
        List<String> versions = json.parsedList("versions", text -> {
            byte[] unused = Base64.getDecoder().decode(text);
            return text;
        });
        if (versions.isEmpty()) {
            throw json.invalid("versions");
        }
        return new WrappedKey(json.text("name"), json.text("masterKey"), json.base64Text("envelope"), versions);
    }

    public Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", name);
        json.put("masterKey", masterKey);
        json.put("envelope", envelope);
        json.put("versions", versions);
        return json;
    }

    /** Whether {@code stored} is the master key that opens this key. */
    public boolean isUnder(StoredKey stored) {
        return MasterKeys.isLocal(masterKey)
                && stored.name().equals(name)
                && stored.id().equals(KeystoreMasterKey.idIn(envelope));
    }

    List<SecretKey> unwrap(UUID vaultId, Keystore keystore) {
        SecretKey key = MasterKeys.resolve(masterKey, keystore).open(envelope, new Purpose(vaultId.toString(), name));
        return IntStream.range(0, versions.size())
                .mapToObj(index -> key.unwrap(versions.get(index), context(vaultId, name, index + 1))
                        .orElseThrow(() -> new KeyUnavailableException(
                                name,
                                Reason.DAMAGED,
                                "it is damaged, or " + masterKey + " is no longer the master key that wrapped it")))
                .toList();
    }

    private static String context(UUID vaultId, String name, int version) {
        return "tracevault key " + vaultId + " " + name + " " + version;
    }
}
