package dev.tracevault.vault.hive;

import dev.tracevault.filesystem.Places;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.VaultKeyProvider;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.Masking;
import java.security.Key;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.orc.impl.HadoopShims.KeyMetadata;
import org.apache.orc.impl.HadoopShims.KeyProviderKind;
import org.apache.orc.impl.KeyProvider;
import org.apache.orc.impl.LocalKey;
import org.jspecify.annotations.Nullable;

/**
 * Decrypts the data keys of several vaults' files, for programs such as Hive. ORC does not say which file it is
 * reading, but each stored key starts with its vault's id. Every failure is an unchecked exception, because after a
 * checked one ORC silently returns masks.
 */
final class VaultsKeyProvider implements KeyProvider {
    private final ProviderName name;
    private final Keystore keystore;
    private final Map<UUID, VaultKeyProvider> byVault = new ConcurrentHashMap<>();

    VaultsKeyProvider(ProviderName name, Keystore keystore) {
        this.name = name;
        this.keystore = keystore;
    }

    @Override
    public @Nullable Key decryptLocalKey(KeyMetadata key, byte[] stored) {
        UUID owner = VaultKeyProvider.ownerOf(key, stored);
        try {
            return decrypt(owner, key, stored);
        } catch (TracevaultException e) {
            // Keys may have been rotated or granted since this server opened the vault, so open it again.
            if (byVault.remove(owner) == null) {
                throw e;
            }
            return decrypt(owner, key, stored);
        }
    }

    @Override
    public List<String> getKeyNames() {
        return List.of();
    }

    @Override
    public KeyMetadata getCurrentKeyVersion(String keyName) {
        throw readOnly();
    }

    @Override
    public LocalKey createLocalKey(KeyMetadata key) {
        throw readOnly();
    }

    @Override
    public KeyProviderKind getKind() {
        return KeyProviderKind.UNKNOWN;
    }

    private @Nullable Key decrypt(UUID owner, KeyMetadata key, byte[] stored) {
        return byVault.computeIfAbsent(owner, this::find).decryptLocalKey(key, stored);
    }

    /**
     * Opens the vault with this id. A listed vault that cannot be opened is skipped, so that the others stay readable.
     */
    private VaultKeyProvider find(UUID id) {
        StringBuilder failures = new StringBuilder();
        for (String place : name.vaults()) {
            try {
                Vault vault = Vault.open(Places.of(place), keystore, name.masking());
                if (vault.signer().vaultId().equals(id)) {
                    return new VaultKeyProvider(vault.keys(), name.masking() != Masking.NONE);
                }
            } catch (TracevaultException e) {
                failures.append("; ").append(e.getMessage());
            }
        }
        throw new TracevaultException("the file belongs to the vault " + id + ", which was not found through "
                + ProviderName.PROPERTY + "=" + name + failures);
    }

    private static TracevaultException readOnly() {
        return new TracevaultException("a vault's keys only read here; add rows with 'tracevault ingest'");
    }
}
