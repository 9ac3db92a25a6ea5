package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.options.TimeOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.model.scope.TimeText;
import dev.tracevault.vault.Expiry;
import dev.tracevault.vault.RewriteSummary;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Remove old rows and evidence for good. Reference tables stay.")
public final class ExpireCommand implements Subcommand {
    @Option(names = "--older-than", paramLabel = "TIME", description = "An age such as 90d, of at least 1h; or a date.")
    private @Nullable String olderThan;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            description = "Remove the oldest until the rest fits in this, such as 500G.")
    private @Nullable String maxSize;

    @Option(names = "--dry-run", description = "Only say what would be removed.")
    private boolean dryRun;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) {
        if (olderThan == null && maxSize == null) {
            throw new UsageException("give --older-than or --max-size");
        }
        Expiry expiry = new Expiry(
                olderThan == null ? null : cutoffOf(olderThan),
                maxSize == null ? Long.MAX_VALUE : Quantities.bytes("--max-size", maxSize));
        RewriteSummary done = expiry.run(vault.open(console), dryRun);
        console.tell(done.removedFiles() == 0 ? "Nothing to remove." : describe(done, dryRun));
        return ExitStatus.DONE;
    }

    private static Instant cutoffOf(String ageOrTime) {
        Instant now = Instant.now();
        return TimeText.duration(ageOrTime).isPresent()
                ? now.minus(Quantities.retention("--older-than", ageOrTime))
                : TimeOptions.parse("--older-than", ageOrTime, now);
    }

    public static String describe(RewriteSummary done, boolean dryRun) {
        return (dryRun ? "Would remove " : "Removed ") + Units.count(done.rows(), "row") + " from "
                + Units.count(done.removedFiles(), "file") + (dryRun ? ", which would free at most " : ", which freed ")
                + Units.bytes((double) (done.removedBytes() - done.addedBytes())) + ".";
    }
}
