package dev.tracevault.cli.seal;

import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.PassphraseOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.seal.internal.SealCipher;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.seal.internal.files.JobConfiguration;
import dev.tracevault.seal.internal.files.OutputTarget;
import dev.tracevault.seal.internal.files.Sealing;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Encrypt a file, a folder or a pipe on every core. Needs no vault.")
public final class SealCommand implements Subcommand {
    @Mixin
    private ConversionOptions files;

    @Option(
            names = "--master-key",
            paramLabel = "URI",
            description = "keystore:[LABEL] (the default), aws-kms://KEY or kms://http@HOST:PORT/kms/KEY.")
    private @Nullable String masterKey;

    @Mixin
    private PassphraseOptions passphrase;

    @Option(names = "--compress", description = "Compress each part with zstd.")
    private boolean compress;

    @Option(
            names = "--cipher",
            paramLabel = "NAME",
            description = "aes-256-gcm (the default), aes-cbc, desede-cbc or des-cbc.")
    private @Nullable SealCipher cipher;

    @Option(names = "--allow-weak-cipher", description = "Allow desede-cbc and des-cbc, which are only for comparison.")
    private boolean allowWeakCipher;

    @Override
    public int run(Console console) {
        String in = files.in("inputFile");
        OutputTarget out = files.out(console, "encryptedFile");
        if (out instanceof OutputTarget.ToStream && console.terminal().output()) {
            throw new UsageException("sealed data is not for a terminal; name a file, or use a pipe");
        }
        SealOptions options = new SealOptions(chosenCipher(), compress, SealOptions.PART_BYTES, 1);
        return files.run(console, new Sealing(keys(console), options), in, out, "Sealing", "Sealed");
    }

    private SealCipher chosenCipher() {
        SealCipher chosen = Optional.ofNullable(cipher)
                .or(() -> files.configuration().flatMap(JobConfiguration::cipher))
                .orElse(SealCipher.AES_256_GCM);
        if (chosen.isWeak() && !allowWeakCipher) {
            throw new UsageException(
                    chosen + " is too weak to protect data; to use it for comparison, add --allow-weak-cipher");
        }
        return chosen;
    }

    private Supplier<SealingKey> keys(Console console) {
        if (masterKey != null && passphrase.isGiven()) {
            throw new UsageException("--master-key cannot go with a passphrase");
        }
        String typed = passphrase.chooseNew(console);
        if (typed != null) {
            return () -> SealingKey.ofPassphrase(typed);
        }
        String uri = Objects.requireNonNullElse(masterKey, MasterKeys.KEYSTORE);
        Keystore keystore = VaultOption.keystore(console);
        return () -> SealingKey.ofMasterKey(uri, keystore);
    }
}
