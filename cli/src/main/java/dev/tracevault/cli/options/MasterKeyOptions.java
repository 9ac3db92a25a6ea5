package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.vault.log.MasterKeyChoice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** Chooses the master keys that wrap a vault's keys. */
public final class MasterKeyOptions {
    private static final Pattern NAMED = Pattern.compile("([\\w-]+)=(.*)");

    @Option(
            names = "--master-key",
            paramLabel = "[NAME=]URI",
            description =
                    "The master key for all keys, or for one: keystore:[LABEL], aws-kms://KEY or kms://http@HOST:PORT/kms/KEY. Repeatable.")
    private List<String> choices = new ArrayList<>();

    public MasterKeyChoice value() {
        Map<String, String> uris = new HashMap<>();
        for (String choice : choices) {
            Matcher named = NAMED.matcher(choice);
            String name = named.matches() ? named.group(1) : "";
            if (uris.put(name, name.isEmpty() ? choice : named.group(2)) != null) {
                throw new UsageException("--master-key is given twice for "
                        + (name.isEmpty() ? "all keys; name each, as in addresses=URI" : name));
            }
        }
        String forOthers = uris.remove("");
        return new MasterKeyChoice(uris, forOthers);
    }

    /**
     * Warns if the signing key shares a master key in a KMS with another key. An AWS policy can still separate them by
     * their encryption context, but Hadoop's KMS cannot.
     */
    public static void warnIfReadersCouldSign(Console console, VaultKeys keys) {
        String signing = keys.wrapped(KeyNames.SIGNING).masterKey();
        if (!MasterKeys.isLocal(signing)
                && keys.names().stream()
                                .filter(name -> keys.wrapped(name).masterKey().equals(signing))
                                .count()
                        > 1) {
            console.tell(
                    "Note: the signing key shares its master key with others, so a reader who is granted that master key"
                            + " outright can also write. Keep them apart with --master-key signing=URI.");
        }
    }
}
