package dev.tracevault.seal.internal;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Argon2id;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Protection;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the key that a sealed file's header describes, and caches it. Thread-safe. */
public final class KeyRing {
    private final @Nullable Keystore keystore;
    private final @Nullable String onlyMasterKey;
    private final Supplier<Optional<String>> passphrases;
    private final Supplier<Optional<VaultKeys>> vault;
    private final Map<Object, SecretKey> found = new HashMap<>();

    private @Nullable String passphrase;
    private Function<String, byte @Nullable []> lent = wrappedFileKey -> null;

    /** The suppliers are called only if a file needs a passphrase or a vault's key. */
    public KeyRing(
            @Nullable Keystore keystore,
            @Nullable String onlyMasterKey,
            Supplier<Optional<String>> passphrases,
            Supplier<Optional<VaultKeys>> vault) {
        this.keystore = keystore;
        this.onlyMasterKey = onlyMasterKey;
        this.passphrases = passphrases;
        this.vault = vault;
    }

    public static KeyRing empty() {
        return ofPassphrase(Optional::empty);
    }

    public static KeyRing ofMasterKey(String uri, Keystore keystore) {
        return new KeyRing(keystore, uri, Optional::empty, Optional::empty);
    }

    public static KeyRing ofPassphrase(Supplier<Optional<String>> passphrases) {
        return new KeyRing(null, null, passphrases, Optional::empty);
    }

    public static KeyRing ofVault(VaultKeys keys) {
        return new KeyRing(null, null, Optional::empty, () -> Optional.of(keys));
    }

    /**
     * A key ring for a task. {@code lent} maps a file's wrapped key to the bytes that {@link #fileKeyOf} gave, and no
     * other file opens.
     */
    public static KeyRing ofLent(Function<String, byte @Nullable []> lent) {
        KeyRing ring = empty();
        ring.lent = lent;
        return ring;
    }

    /** The key of one sealed file, to lend to a task. */
    public SecretKey fileKeyOf(InputStream sealed) throws IOException {
        return fileKey(SealedHeader.read(sealed));
    }

    synchronized SecretKey fileKey(SealedHeader header) throws IOException {
        byte[] borrowed = lent.apply(header.wrappedFileKey());
        if (borrowed != null) {
            return new SecretKey(borrowed);
        }
        JsonObject key = header.key();
        try {
            if (key.has("argon2id")) {
                return unwrap(
                        header, ofPassphrase(Argon2id.fromJson(key.object("argon2id"))), "the passphrase is wrong");
            }
            return key.has("vault")
                    ? unwrap(header, ofVault(key), "the vault's key does not open it")
                    : unwrap(header, ofMasterKey(key), "the master key does not open it");
        } catch (KeyUnavailableException e) {
            throw e.isWithheld() ? wrongKey(e.getMessage()) : new IOException(e.getMessage(), e);
        } catch (TracevaultException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private SecretKey ofPassphrase(Argon2id settings) throws SealKeyException {
        if (passphrase == null) {
            passphrase = passphrases
                    .get()
                    .orElseThrow(() -> wrongKey("it was sealed with a passphrase; give it with --passphrase-file"));
        }
        String typed = passphrase;
        return found.computeIfAbsent(settings, unused -> settings.keyOf(typed));
    }

    private SecretKey ofVault(JsonObject key) throws SealKeyException {
        String id = key.text("vault");
        return vault.get()
                .filter(keys -> keys.vaultId().toString().equals(id))
                .orElseThrow(() -> wrongKey("it is evidence of the vault " + id + "; name that vault with --vault"))
                .key(Protection.RAW.keyName(), key.smallNumber("version"));
    }

    private SecretKey ofMasterKey(JsonObject key) throws SealKeyException {
        String uri = key.text("masterKey");
        Keystore local = keystore;
        if (local == null || (onlyMasterKey != null && !onlyMasterKey.equals(uri))) {
            throw wrongKey("it was sealed with the master key " + uri);
        }
        String envelope = key.base64Text("envelope");
        return found.computeIfAbsent(
                List.of(uri, envelope), unused -> MasterKeys.resolve(uri, local).open(envelope, SealingKey.PURPOSE));
    }

    private static SecretKey unwrap(SealedHeader header, SecretKey key, String ifWrong) throws SealKeyException {
        return key.unwrap(header.wrappedFileKey(), SealedHeader.KEY_CONTEXT).orElseThrow(() -> wrongKey(ifWrong));
    }

    private static SealKeyException wrongKey(@Nullable String why) {
        return new SealKeyException("wrong key: " + why);
    }
}
