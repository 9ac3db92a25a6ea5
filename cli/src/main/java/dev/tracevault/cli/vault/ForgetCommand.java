package dev.tracevault.cli.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.collector.erasure.Erasure;
import dev.tracevault.collector.erasure.ErasurePlan;
import dev.tracevault.collector.erasure.ErasureResult;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.vault.Leftovers;
import dev.tracevault.vault.Vault;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Remove a source, an address or a user from every table, for good. It asks first.")
public final class ForgetCommand implements Subcommand {
    @Option(names = "--source", paramLabel = "ID", description = "The rows and evidence of this source. Repeatable.")
    private List<Long> sources = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "ADDRESS|SUBNET",
            description = "Every row that holds or quotes this address, or one of this subnet.")
    private @Nullable String host;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Every row that holds or quotes this name, as a whole word in any case.")
    private @Nullable String user;

    @Option(names = "--yes", description = "Do not ask.")
    private boolean yes;

    @Option(names = "--dry-run", description = "Only show what would go.")
    private boolean dryRun;

    @Option(names = "--drop-evidence", description = "Also drop each whole file of evidence that holds the value.")
    private boolean dropEvidence;

    @Option(names = "--keep-evidence", description = "Keep that evidence, as --yes alone does.")
    private boolean keepEvidence;

    @Option(names = "--drop-damaged", description = "Also give up the damaged files that may hold the value.")
    private boolean dropDamaged;

    @Option(
            names = "--spool",
            paramLabel = "DIR",
            description = "A collector's spool that is outside the vault. Repeatable.")
    private List<Path> spools = new ArrayList<>();

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) throws IOException {
        Function<Vault, Erasure> chosen = chosenErasure();
        Vault vault = vaultOption.open(console);
        if (!dryRun && (yes || console.terminal().input())) {
            // If forget --source was killed after its commit, the source is unknown now, but its files are still there.
            new Leftovers(vault).deleteRemoved();
            // Beginning a transaction deletes a dead writer's drafts.
            vault.begin(null).close();
        }
        Erasure erasure = chosen.apply(vault);
        ErasurePlan plan;
        try (ProgressMeter unused = ProgressMeter.ofFraction(console, "Searching", erasure.progress()::fraction)) {
            plan = erasure.plan();
        }
        if (plan.isEmpty()) {
            console.tell("Found nothing to forget.");
            return finish(console, erasure.resultOfNothing());
        }
        if (keepEvidence && plan.evidenceToChoose().size() < plan.evidence().size()) {
            throw new UsageException("evidence cannot be read without its source, so it goes with it; save the original"
                    + " first with extract --source ID, and then leave out --keep-evidence");
        }
        ErasureText.ofPlan(plan).forEach(console::tell);
        if (dryRun) {
            console.tell("Nothing was changed.");
            return ExitStatus.DONE;
        }
        if (!yes && !console.terminal().input()) {
            throw new UsageException("nothing was changed, as there is no terminal to ask; to go ahead, give --yes"
                    + (plan.evidenceToChoose().isEmpty() ? "" : ", with --drop-evidence or --keep-evidence"));
        }
        BufferedReader answers = new BufferedReader(new InputStreamReader(console.in(), UTF_8));
        Set<Erasure.Drop> drops = chooseDrops(console, answers, plan);
        if (!yes && !agrees(console, answers, "Forget this? It cannot be undone.")) {
            console.tell("Nothing was changed.");
            return ExitStatus.FAILED;
        }
        if (console.terminal().error()) {
            console.tell("Rewriting the files that hold it...");
        }
        ErasureResult result = erasure.run(plan, drops);
        console.tell(ErasureText.ofRemoved(result));
        return finish(console, result);
    }

    private int finish(Console console, ErasureResult result) {
        ErasureText.ofRemains(result, !sources.isEmpty()).forEach(console::tell);
        return result.remains().isEmpty() || dryRun ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
    }

    private Function<Vault, Erasure> chosenErasure() {
        if (Stream.of(!sources.isEmpty(), host != null, user != null)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new UsageException("give one of --source, --host and --user");
        }
        if (dropEvidence && keepEvidence) {
            throw new UsageException("give --drop-evidence or --keep-evidence, not both");
        }
        if (host != null) {
            Subnet subnet = subnetOf(host);
            return vault -> Erasure.ofHost(vault, subnet, spools);
        }
        String name = user;
        if (name != null && name.codePoints().noneMatch(Character::isLetterOrDigit)) {
            throw new UsageException("--user needs a name with a letter or a digit");
        }
        return vault -> name != null
                ? Erasure.ofUser(vault, name.strip(), spools)
                : Erasure.ofSources(vault, Set.copyOf(sources), spools);
    }

    private Set<Erasure.Drop> chooseDrops(Console console, BufferedReader answers, ErasurePlan plan)
            throws IOException {
        Set<Erasure.Drop> drops = EnumSet.noneOf(Erasure.Drop.class);
        if (!plan.evidenceToChoose().isEmpty()
                && (dropEvidence
                        || (!yes && !keepEvidence && agrees(console, answers, "Drop the listed evidence, whole?")))) {
            drops.add(Erasure.Drop.EVIDENCE);
        }
        if (plan.hasUnsearchable()
                && (dropDamaged
                        || (!yes && agrees(console, answers, "Give up the damaged files, with all their rows?")))) {
            drops.add(Erasure.Drop.DAMAGED);
        }
        return drops;
    }

    private static boolean agrees(Console console, BufferedReader answers, String question) throws IOException {
        console.err().append(question).append(" [y/N] ").flush();
        String answer = answers.readLine();
        return answer != null && Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT));
    }

    private static Subnet subnetOf(String text) {
        try {
            return Subnet.parse(text);
        } catch (TracevaultException notASubnet) {
            throw new UsageException(
                    "--host takes an address or a subnet, such as 192.0.2.7, 10.0.0.0/8 or 2001:db8::/32");
        }
    }
}
