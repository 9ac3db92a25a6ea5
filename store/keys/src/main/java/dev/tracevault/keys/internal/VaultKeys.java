package dev.tracevault.keys.internal;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One vault's keys. Each is unwrapped by its master key when it is first needed, and then cached. Thread-safe. */
public final class VaultKeys {
    private final UUID vaultId;
    private final Supplier<List<WrappedKey>> current;
    private final Function<WrappedKey, List<SecretKey>> unwrapper;
    private final Map<WrappedKey, List<SecretKey>> unwrapped = new ConcurrentHashMap<>();
    private final Map<WrappedKey, KeyUnavailableException> withheld = new ConcurrentHashMap<>();

    /** {@code current} is asked on each use, so that rotated keys are picked up. */
    public VaultKeys(UUID vaultId, Supplier<List<WrappedKey>> current, Keystore keystore) {
        this(vaultId, current, key -> key.unwrap(vaultId, keystore));
    }

    VaultKeys(UUID vaultId, Supplier<List<WrappedKey>> current, Function<WrappedKey, List<SecretKey>> unwrapper) {
        this.vaultId = vaultId;
        this.current = current;
        this.unwrapper = unwrapper;
    }

    /** A view in which every key is withheld. */
    public VaultKeys allWithheld() {
        return new VaultKeys(vaultId, current, key -> {
            throw new KeyUnavailableException(
                    key.name(), KeyUnavailableException.Reason.NOT_HELD, "only masks may be read");
        });
    }

    public List<String> names() {
        return current.get().stream().map(WrappedKey::name).toList();
    }

    /** Returns the key's newest version. If it is unavailable, the error names the key. */
    public SecretKey newest(String name) {
        List<SecretKey> versions = versions(wrapped(name));
        return versions.get(versions.size() - 1);
    }

    /** Whether this user is denied the key, or lacks its master key. Any other failure to get the key is thrown. */
    public boolean isWithheld(String name) {
        try {
            newest(name);
            return false;
        } catch (KeyUnavailableException e) {
            if (e.isWithheld()) {
                return true;
            }
            throw e;
        }
    }

    /** Returns the key with a new version added. */
    public WrappedKey rotated(WrappedKey key, Keystore keystore) {
        List<SecretKey> versions = Stream.concat(versions(key).stream(), Stream.of(SecretKey.generate()))
                .toList();
        return WrappedKey.wrap(vaultId, key.name(), versions, key.masterKey(), keystore);
    }

    public WrappedKey rewrapped(WrappedKey key, String masterKey, Keystore keystore) {
        return WrappedKey.wrap(vaultId, key.name(), versions(key), masterKey, keystore);
    }

    public WrappedKey wrapped(String name) {
        return current.get().stream()
                .filter(key -> key.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new TracevaultException(
                        "the vault has no key '" + name + "'; its keys are " + String.join(", ", names())));
    }

    public UUID vaultId() {
        return vaultId;
    }

    public SecretKey key(String name, int version) {
        List<SecretKey> versions = versions(wrapped(name));
        if (version < 1 || version > versions.size()) {
            throw new TracevaultException("the vault has no version " + version + " of the key '" + name + "'");
        }
        return versions.get(version - 1);
    }

    List<SecretKey> versions(WrappedKey key) {
        return unwrapped.computeIfAbsent(key, this::ask);
    }

    private List<SecretKey> ask(WrappedKey key) {
        KeyUnavailableException refusal = withheld.get(key);
        if (refusal != null) {
            throw refusal;
        }
        try {
            return unwrapper.apply(key);
        } catch (KeyUnavailableException e) {
            if (e.isWithheld()) {
                withheld.put(key, e);
            }
            throw e;
        }
    }
}
