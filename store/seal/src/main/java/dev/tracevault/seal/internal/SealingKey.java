package dev.tracevault.seal.internal;

import dev.tracevault.keys.internal.Argon2id;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.master.MasterKey;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Protection;
import java.util.Map;

/**
 * A key that wraps the keys of any number of files.
 *
 * @param description stored in each header, so that a {@link KeyRing} can find the key again
 */
public record SealingKey(Map<String, ?> description, SecretKey key) {
    static final MasterKey.Purpose PURPOSE = new MasterKey.Purpose("sealed", KeyNames.SEAL);

    public static SealingKey ofMasterKey(String uri, Keystore keystore) {
        MasterKey master = MasterKeys.resolve(uri, keystore);
        MasterKey.Issued issued = master.issue(PURPOSE);
        // Check that the key opens. A KMS may allow generating a key but not decrypting it, and the user may be about
        // to delete the original.
        master.open(issued.envelope(), PURPOSE);
        return new SealingKey(Map.of("masterKey", uri, "envelope", issued.envelope()), issued.key());
    }

    public static SealingKey ofPassphrase(String passphrase) {
        Argon2id settings = Argon2id.generate();
        return new SealingKey(Map.of("argon2id", settings.toJson()), settings.keyOf(passphrase));
    }

    /** The newest version of a vault's {@code raw} key. */
    public static SealingKey ofVault(VaultKeys keys) {
        String name = Protection.RAW.keyName();
        int version = keys.wrapped(name).versions().size();
        return new SealingKey(Map.of("vault", keys.vaultId().toString(), "version", version), keys.key(name, version));
    }
}
