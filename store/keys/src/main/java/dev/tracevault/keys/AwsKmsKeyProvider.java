package dev.tracevault.keys;

import dev.tracevault.keys.internal.master.AwsKeyId;
import dev.tracevault.keys.internal.master.AwsKms;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import java.security.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import javax.crypto.spec.SecretKeySpec;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.impl.HadoopShims.KeyMetadata;
import org.apache.orc.impl.HadoopShims.KeyProviderKind;
import org.apache.orc.impl.KeyProvider;
import org.apache.orc.impl.LocalKey;

/**
 * Encrypts ORC columns with data keys from AWS KMS. Pass it to {@code setKeyProvider} on ORC's writer or reader
 * options, or set {@code orc.key.provider} to {@code aws-kms}. Thread-safe.
 *
 * <p>A file records which KMS key made each of its data keys, so only writers need {@link #addKey}. Credentials,
 * region, endpoint and retries are the AWS SDK's standard ones. The encryption context is {@code tracevault:owner} =
 * {@code orc} and {@code tracevault:key} = the key's name.
 *
 * <p>Every failure, a refusal included, is a {@link RuntimeException}: ORC answers an {@code IOException} or a null by
 * silently reading the masked column.
 */
public final class AwsKmsKeyProvider implements KeyProvider {
    private static final String OWNER = "orc";

    /** AWS KMS rotates a key's material without exposing version numbers. */
    private static final int ONLY_VERSION = 0;

    private record AddedKey(AwsKeyId kmsKey, EncryptionAlgorithm algorithm) {}

    private final Map<String, AddedKey> keys = new ConcurrentSkipListMap<>();

    /** Starts with no keys, and connects to nothing. */
    public AwsKmsKeyProvider() {}

    /**
     * Makes a key available to {@code orc.encrypt}.
     *
     * @param kmsKeyId a symmetric key's id or ARN, {@code alias/NAME}, or an alias's ARN
     * @return this provider
     * @throws IllegalArgumentException if the id is malformed or the name is taken
     */
    public AwsKmsKeyProvider addKey(String name, String kmsKeyId, EncryptionAlgorithm algorithm) {
        AwsKeyId kmsKey = AwsKeyId.parse(kmsKeyId)
                .orElseThrow(() -> new IllegalArgumentException(
                        "cannot add the key '" + name + "': '" + kmsKeyId + "' is not " + AwsKeyId.FORMS));
        if (keys.putIfAbsent(name, new AddedKey(kmsKey, algorithm)) != null) {
            throw new IllegalArgumentException("the key '" + name + "' has been added already");
        }
        return this;
    }

    @Override
    public List<String> getKeyNames() {
        return List.copyOf(keys.keySet());
    }

    @Override
    public KeyMetadata getCurrentKeyVersion(String keyName) {
        return new KeyMetadata(keyName, ONLY_VERSION, added(keyName).algorithm());
    }

    /** Makes one GenerateDataKey request. */
    @Override
    public LocalKey createLocalKey(KeyMetadata key) {
        AwsKms.DataKey made = AwsKms.generate(
                added(key.getKeyName()).kmsKey(), key.getAlgorithm().keyLength(), purpose(key));
        return new LocalKey(key.getAlgorithm(), made.plaintext(), made.envelope());
    }

    /** Makes one Decrypt request, and never returns null. */
    @Override
    public Key decryptLocalKey(KeyMetadata key, byte[] encryptedKey) {
        EncryptionAlgorithm algorithm = key.getAlgorithm();
        return new SecretKeySpec(
                AwsKms.decrypt(encryptedKey, algorithm.keyLength(), purpose(key)), algorithm.getAlgorithm());
    }

    @Override
    public KeyProviderKind getKind() {
        return KeyProviderKind.AWS;
    }

    private AddedKey added(String name) {
        AddedKey key = keys.get(name);
        if (key == null) {
            throw new IllegalArgumentException("the key '" + name + "' is not among " + keys.keySet()
                    + "; call addKey, or set orc.aws-kms.key." + name + " before this JVM first uses the provider");
        }
        return key;
    }

    private static Purpose purpose(KeyMetadata key) {
        return new Purpose(OWNER, key.getKeyName());
    }
}
