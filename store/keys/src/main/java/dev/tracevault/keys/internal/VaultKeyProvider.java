package dev.tracevault.keys.internal;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.nio.ByteBuffer;
import java.security.Key;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import javax.crypto.spec.SecretKeySpec;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.impl.HadoopShims.KeyMetadata;
import org.apache.orc.impl.HadoopShims.KeyProviderKind;
import org.apache.orc.impl.KeyProvider;
import org.apache.orc.impl.LocalKey;
import org.jspecify.annotations.Nullable;

/**
 * Gives ORC a fresh data key for each column of each file, wrapped by a column key. The file stores {@code vault id
 * (16) | wrapped key}.
 *
 * <p>Every failure is an unchecked exception, because after an {@code IOException} or a null ORC silently reads the
 * mask.
 */
public final class VaultKeyProvider implements KeyProvider {
    private static final EncryptionAlgorithm ALGORITHM = EncryptionAlgorithm.AES_CTR_256;
    private static final int VAULT_ID_BYTES = 16;

    private final VaultKeys columnKeys;
    private final boolean masksAllowed;

    /** With {@code masksAllowed}, ORC reads the masks of columns whose key is withheld from this user. */
    public VaultKeyProvider(VaultKeys columnKeys, boolean masksAllowed) {
        this.masksAllowed = masksAllowed;
        this.columnKeys = columnKeys;
    }

    /** The id of the vault whose file has this stored key. */
    public static UUID ownerOf(KeyMetadata key, byte[] stored) {
        if (stored.length < VAULT_ID_BYTES) {
            throw damaged(key);
        }
        ByteBuffer buffer = ByteBuffer.wrap(stored);
        return new UUID(buffer.getLong(), buffer.getLong());
    }

    @Override
    public List<String> getKeyNames() {
        return columnKeys.names();
    }

    @Override
    public KeyMetadata getCurrentKeyVersion(String keyName) {
        return new KeyMetadata(keyName, columnKeys.wrapped(keyName).versions().size(), ALGORITHM);
    }

    @Override
    public LocalKey createLocalKey(KeyMetadata key) {
        SecretKey dataKey = SecretKey.generate();
        byte[] wrapped = columnKey(key).wrap(dataKey, context(key));
        ByteBuffer stored = ByteBuffer.allocate(VAULT_ID_BYTES + wrapped.length)
                .putLong(columnKeys.vaultId().getMostSignificantBits())
                .putLong(columnKeys.vaultId().getLeastSignificantBits())
                .put(wrapped);
        return new LocalKey(ALGORITHM, dataKey.exposeBytes(), stored.array());
    }

    @Override
    public @Nullable Key decryptLocalKey(KeyMetadata key, byte[] stored) {
        if (masksAllowed && columnKeys.isWithheld(key.getKeyName())) {
            return null;
        }
        UUID owner = ownerOf(key, stored);
        if (!owner.equals(columnKeys.vaultId())) {
            throw new TracevaultException("the file was encrypted for another vault, " + owner);
        }
        SecretKey dataKey = columnKey(key)
                .unwrap(Arrays.copyOfRange(stored, VAULT_ID_BYTES, stored.length), context(key))
                .orElseThrow(() -> damaged(key));
        return new SecretKeySpec(dataKey.exposeBytes(), ALGORITHM.getAlgorithm());
    }

    @Override
    public KeyProviderKind getKind() {
        return KeyProviderKind.UNKNOWN;
    }

    private SecretKey columnKey(KeyMetadata key) {
        return columnKeys.key(key.getKeyName(), key.getVersion());
    }

    private String context(KeyMetadata key) {
        return "tracevault data key " + columnKeys.vaultId() + " " + key.getKeyName() + " " + key.getVersion();
    }

    private static TracevaultException damaged(KeyMetadata key) {
        return new TracevaultException(
                "the file is damaged: its data key does not unwrap with the key '" + key.getKeyName() + "'");
    }
}
