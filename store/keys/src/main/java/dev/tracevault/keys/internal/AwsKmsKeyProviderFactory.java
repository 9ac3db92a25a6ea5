package dev.tracevault.keys.internal;

import dev.tracevault.keys.AwsKmsKeyProvider;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.impl.KeyProvider;
import org.jspecify.annotations.Nullable;

/**
 * Creates the provider for {@code orc.key.provider=aws-kms}. ORC finds this class through ServiceLoader, and caches the
 * first provider that it creates.
 */
public final class AwsKmsKeyProviderFactory implements KeyProvider.Factory {
    private static final String KIND = "aws-kms";
    private static final String KEY_PREFIX = "orc.aws-kms.key.";
    private static final String ALGORITHM_PREFIX = "orc.aws-kms.algorithm.";

    @Override
    public @Nullable KeyProvider create(String kind, Configuration settings, Random unused) {
        if (!KIND.equals(kind)) {
            return null;
        }
        AwsKmsKeyProvider provider = new AwsKmsKeyProvider();
        settings.getPropsWithPrefix(KEY_PREFIX)
                .forEach((name, kmsKeyId) -> provider.addKey(name, kmsKeyId.strip(), algorithm(settings, name)));
        return provider;
    }

    private static EncryptionAlgorithm algorithm(Configuration settings, String name) {
        String chosen = settings.getTrimmed(ALGORITHM_PREFIX + name, EncryptionAlgorithm.AES_CTR_256.name());
        return Stream.of(EncryptionAlgorithm.values())
                .filter(algorithm -> algorithm.name().equals(chosen))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        ALGORITHM_PREFIX + name + " is '" + chosen + "'; write AES_CTR_256 or AES_CTR_128"));
    }
}
