package dev.tracevault.cli.keys;

import static dev.tracevault.query.internal.ResultType.BOOLEAN;
import static dev.tracevault.query.internal.ResultType.INTEGER;
import static dev.tracevault.query.internal.ResultType.TEXT;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.FormatOption;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.Table;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.policy.Mask;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "list",
        description = "List the vault's keys and whether you can open each; without a vault, the keystore's.")
final class KeysListCommand implements Subcommand {
    @ParentCommand
    private KeysCommand parent;

    @Mixin
    private FormatOption output;

    @Override
    public int run(Console console) throws IOException {
        Keystore keystore = VaultOption.keystore(console);
        if (!Vault.existsAt(parent.vault.folder(console)) && keystore.exists()) {
            console.tell("There is no vault at " + parent.vault.folder(console) + ". These are the master keys in "
                    + keystore.path() + ".");
            List<List<Object>> rows = keystore.keys().stream()
                    .map(key -> List.<Object>of(key.name(), MasterKeys.KEYSTORE + key.label(), key.id(), key.lent()))
                    .toList();
            output.format.write(
                    console,
                    ResultColumn.listOf(List.of("key", "master_key", "id", "lent"), TEXT, TEXT, TEXT, BOOLEAN),
                    rows,
                    TableStyle.EXACT);
            return ExitStatus.DONE;
        }
        Vault vault = parent.vault.open(console);
        VaultKeys keys = vault.keys();
        List<Table> tables = vault.snapshot().tables();
        List<List<Object>> rows = keys.names().stream()
                .map(keys::wrapped)
                .map(key -> List.<Object>of(
                        key.name(),
                        key.versions().size(),
                        key.masterKey(),
                        !keys.isWithheld(key.name()),
                        masksOf(key.name(), vault.policy(), tables)))
                .toList();
        output.format.write(
                console,
                ResultColumn.listOf(
                        List.of("key", "version", "master_key", "available", "columns"),
                        TEXT,
                        INTEGER,
                        TEXT,
                        BOOLEAN,
                        TEXT),
                rows,
                TableStyle.EXACT);
        return ExitStatus.DONE;
    }

    /** Counts a key's columns by mask, such as "1 (nullify), 12 (pseudonym)". */
    private static String masksOf(String keyName, ColumnPolicy policy, List<Table> tables) {
        Map<Mask, Long> counts = tables.stream()
                .flatMap(table -> table.columns().stream()
                        .filter(column -> policy.keyName(table.name(), column).equals(Optional.of(keyName)))
                        .map(column -> policy.mask(table.name(), column)))
                .collect(Collectors.groupingBy(mask -> mask, TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " (" + count.getKey() + ")")
                .collect(Collectors.joining(", "));
    }
}
