package dev.tracevault.vault.hive;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.keys.internal.Keystore;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.impl.KeyProvider;
import org.jspecify.annotations.Nullable;

/** Creates the key provider for a {@link ProviderName}. ORC finds this class through ServiceLoader. */
public final class VaultsKeyProviderFactory implements KeyProvider.Factory {
    @Override
    public @Nullable KeyProvider create(String kind, Configuration settings, Random unused) {
        ProviderName name = ProviderName.parse(kind).orElse(null);
        if (name == null) {
            return null;
        }
        // The host program's settings say how to reach HDFS, S3 and the KMS.
        HadoopSettings.set(settings);
        return new VaultsKeyProvider(name, Keystore.at(Keystore.defaultPath(System.getenv())));
    }
}
