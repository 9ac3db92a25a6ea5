package dev.tracevault.keys.internal;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Some of a vault's keys, unwrapped, for another process of the same job. It must travel only over an encrypted channel,
 * and never be stored.
 */
public final class LentKeys implements Serializable {
    private static final long serialVersionUID = 1;

    private final HashMap<String, byte[][]> versionsByName = new HashMap<>();

    /** Leaves out the keys that are withheld from this user. */
    public LentKeys(VaultKeys keys, Collection<String> names) {
        names.stream()
                .filter(name -> !keys.isWithheld(name))
                .forEach(name -> versionsByName.put(
                        name,
                        keys.versions(keys.wrapped(name)).stream()
                                .map(SecretKey::exposeBytes)
                                .toArray(byte[][]::new)));
    }

    /** Returns the keys for use in the receiving process. A key that was not lent counts as withheld. */
    public VaultKeys receive(UUID vaultId, List<WrappedKey> wrapped) {
        return new VaultKeys(vaultId, () -> wrapped, key -> {
            byte[][] versions = versionsByName.get(key.name());
            if (versions == null) {
                throw new KeyUnavailableException(
                        key.name(), KeyUnavailableException.Reason.NOT_HELD, "it was not lent to this task");
            }
            return Stream.of(versions).map(SecretKey::new).toList();
        });
    }
}
