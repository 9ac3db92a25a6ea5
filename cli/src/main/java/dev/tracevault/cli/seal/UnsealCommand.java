package dev.tracevault.cli.seal;

import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.PassphraseOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.files.OutputTarget;
import dev.tracevault.seal.internal.files.Unsealing;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Decrypt what seal made. The file's header names its key.")
public final class UnsealCommand implements Subcommand {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18}):(\\d{1,18})?");

    @Mixin
    private ConversionOptions files;

    @Option(
            names = "--master-key",
            paramLabel = "URI",
            description = "Refuse a file that was sealed with any other key.")
    private @Nullable String masterKey;

    @Mixin
    private PassphraseOptions passphrase;

    @Option(
            names = "--range",
            paramLabel = "OFFSET:LENGTH",
            description = "Only these bytes of the original; without LENGTH, to its end.")
    private @Nullable String range;

    @Option(names = "--check", description = "Only verify IN, and write nothing.")
    private boolean check;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) {
        if (check && files.namesOut()) {
            throw new UsageException("--check writes nothing, so it takes no OUT");
        }
        String in = files.in("encryptedFile");
        OutputTarget out = check ? new OutputTarget.ToStream(Destination.NOWHERE) : files.out(console, "decryptedFile");
        return files.run(
                console,
                unsealing(keys(console)),
                in,
                out,
                check ? "Checking" : "Unsealing",
                check ? "Intact:" : "Unsealed");
    }

    private KeyRing keys(Console console) {
        if (masterKey == null) {
            return passphrase.isGiven()
                    ? KeyRing.ofPassphrase(() -> passphrase.ofSealedFile(console))
                    : vault.keyRing(console, passphrase);
        }
        if (passphrase.isGiven()) {
            throw new UsageException("--master-key cannot go with a passphrase");
        }
        return KeyRing.ofMasterKey(masterKey, VaultOption.keystore(console));
    }

    private Unsealing unsealing(KeyRing keys) {
        if (range == null) {
            return new Unsealing(keys);
        }
        Matcher numbers = RANGE.matcher(range);
        if (!numbers.matches()) {
            throw new UsageException("--range takes OFFSET:LENGTH in bytes, such as 1048576:4096, not '" + range + "'");
        }
        return new Unsealing(
                keys,
                Long.parseLong(numbers.group(1)),
                numbers.group(2) == null ? Long.MAX_VALUE : Long.parseLong(numbers.group(2)));
    }
}
