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

/** One vault's keys. Each is asked of its master key when it is first needed, and only once. Thread-safe. */
public final class VaultKeys {
    private final UUID vaultId;
    private final Supplier<List<WrappedKey>> current;
    private final Function<WrappedKey, List<SecretKey>> unwrapper;
    private final Map<WrappedKey, List<SecretKey>> unwrapped = new ConcurrentHashMap<>();
    private final Map<WrappedKey, KeyUnavailableException> withheld = new ConcurrentHashMap<>();

    /** {@code current} follows rotation. */
    public VaultKeys(UUID vaultId, Supplier<List<WrappedKey>> current, Keystore keystore) {
        this(vaultId, current, key -> key.unwrap(vaultId, keystore));
    }

    VaultKeys(UUID vaultId, Supplier<List<WrappedKey>> current, Function<WrappedKey, List<SecretKey>> unwrapper) {
        this.vaultId = vaultId;
        this.current = current;
        this.unwrapper = unwrapper;
    }

    /** The same keys as someone sees them who may have none. */
    public VaultKeys allWithheld() {
        return new VaultKeys(vaultId, current, key -> {
            throw new KeyUnavailableException(
                    key.name(), KeyUnavailableException.Reason.NOT_HELD, "only masks may be read");
        });
    }

    public List<String> names() {
        return current.get().stream().map(WrappedKey::name).toList();
    }

    /** Fails, naming the key, unless it can be had. */
    public SecretKey newest(String name) {
        List<SecretKey> versions = versions(wrapped(name));
        return versions.get(versions.size() - 1);
    }

    /** Whether this user is not meant to have the key. Any other reason not to get it is an error. */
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

    /** The key with one more version. */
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
