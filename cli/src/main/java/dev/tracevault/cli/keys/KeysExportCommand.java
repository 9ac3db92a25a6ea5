package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.PassphraseOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.keys.internal.StoredKey;
import dev.tracevault.keys.internal.WrappedKey;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "export", description = "Write a keystore: a backup of all master keys, or some for a colleague.")
final class KeysExportCommand implements Subcommand {
    private static final String UNPROTECTED = ". It has no passphrase: whoever gets the file has them.";
    private static final String UNDER_SAME_PASSPHRASE =
            ", under the keystore's passphrase. --passphrase would give it one of its own.";

    @ParentCommand
    private KeysCommand parent;

    @Option(names = "--only", paramLabel = "NAME,...", description = "Only these keys of the vault. Repeatable.")
    private List<String> nameLists = new ArrayList<>();

    @Option(names = "--out", paramLabel = "FILE", required = true, description = "The new keystore.")
    private Path out = Path.of("");

    @Mixin
    private PassphraseOptions passphrase;

    @Option(
            names = "--no-passphrase",
            description = "Write the keys unprotected, though the keystore has a passphrase.")
    private boolean dropsPassphrase;

    @Override
    public int run(Console console) {
        if (dropsPassphrase && passphrase.isGiven()) {
            throw new UsageException("--no-passphrase cannot go with a passphrase");
        }
        Keystore keystore = VaultOption.keystore(console);
        Path folder = parent.vault.folder(console);
        Vault.requireOutside(folder, out);
        // Picocli's own splitting drops empty names, so "--only $unset,$unset" would export every key.
        List<String> names = nameLists.stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .toList();
        List<StoredKey> keys = keystore.keys();
        List<Signer> signers = List.of();
        if (!names.isEmpty()) {
            Vault vault = Vault.open(folder, keystore);
            keys = names.stream()
                    .distinct()
                    .map(name -> masterKeyOf(vault.keys().wrapped(name), keystore))
                    .toList();
            signers = List.of(vault.signer());
        } else if (!keystore.exists()) {
            throw new TracevaultException("there is no keystore at " + keystore.path());
        }
        keystore.unlock();
        boolean isLent = !names.isEmpty();
        String ending;
        if (passphrase.isGiven()) {
            keystore.export(out, keys, isLent, signers, passphrase.chooseNew(console));
            ending = ".";
        } else if (dropsPassphrase) {
            keystore.export(out, keys, isLent, signers, null);
            ending = UNPROTECTED;
        } else {
            keystore.export(out, keys, isLent, signers);
            ending = keystore.hasPassphrase() ? UNDER_SAME_PASSPHRASE : UNPROTECTED;
        }
        console.tell("Wrote " + out + " with the keys "
                + keys.stream().map(StoredKey::name).distinct().collect(Collectors.joining(", ")) + ending);
        return ExitStatus.DONE;
    }

    private static StoredKey masterKeyOf(WrappedKey key, Keystore keystore) {
        return keystore.keys().stream()
                .filter(key::isUnder)
                .findFirst()
                .orElseThrow(
                        () -> new TracevaultException("cannot export the key '" + key.name() + "': its master key is "
                                + (MasterKeys.isLocal(key.masterKey())
                                        ? "not in " + keystore.path()
                                        : key.masterKey() + ", so grant it in that KMS")));
    }
}
