package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.EngineOptions;
import dev.tracevault.cli.options.MaskOptions;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.OutdatedFiles;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.hive.HiveDdl;
import dev.tracevault.vault.hive.HiveTable;
import dev.tracevault.vault.hive.Metastores;
import dev.tracevault.vault.policy.Masking;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Print the vault's tables as Hive DDL, or register them in a metastore. Needs no key.")
public final class CatalogCommand implements Subcommand {
    private static final Pattern DATABASE = Pattern.compile("\\w{1,128}");

    @Mixin
    private VaultOption vault;

    @Option(
            names = "--metastore",
            paramLabel = "URI",
            description = "Register tables and partitions in the metastore at thrift://HOST[:PORT].")
    private @Nullable URI metastore;

    @Option(names = "--database", paramLabel = "NAME", description = "The database in Hive (default: tracevault).")
    private String database = "tracevault";

    @Mixin
    private MaskOptions masks;

    @Override
    public int run(Console console) throws IOException {
        if (!DATABASE.matcher(database).matches()) {
            throw new UsageException(
                    "--database takes up to 128 letters, digits and underscores, not '" + database + "'");
        }
        Quantities.checkMetastore(metastore);
        String name = database.toLowerCase(Locale.ROOT);
        Vault opened = vault.open(console);
        OutdatedFiles outdated = opened.outdatedFiles();
        if (masks.value() == Masking.ALL && !outdated.files().isEmpty()) {
            throw new TracevaultException("Hive would show " + String.join(", ", outdated.columns())
                    + " as older files have them; run 'tracevault protect' first");
        }
        List<HiveTable> tables = HiveTable.allOf(opened, masks.value());
        if (metastore == null) {
            for (String line : String.join("\n\n", HiveDdl.statements(name, tables))
                    .lines()
                    .toList()) {
                console.print(line);
            }
        } else {
            EngineOptions.fromCluster(Metastores.class)
                    .register(metastore, name, tables)
                    .forEach(outcome -> console.tell(name + "." + outcome.table() + ": "
                            + outcome.action().name().toLowerCase(Locale.ROOT) + ", "
                            + Units.count(outcome.addedDays(), "partition") + " added, " + outcome.droppedDays()
                            + " dropped"));
        }
        return ExitStatus.DONE;
    }
}
