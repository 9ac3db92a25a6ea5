package dev.tracevault.cli.vault;

import dev.tracevault.cli.output.Console;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Repair;
import dev.tracevault.vault.Verification;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Snapshot;
import java.util.List;

/** Tells the user what a repair has done or would do, and what is left for them to do. */
record RepairText(Console console, boolean dryRun) {
    void tellDone(Verification found, Repair repair) {
        found.history().faults().forEach(this::tellDone);
        repair.restored()
                .forEach(
                        file -> tell("Restored", "restore", DamageText.nameAndContent(file) + ". It matches the log."));
        repair.derived().forEach(file -> tell("Computed again", "compute again", "what " + file.path() + " held."));
        repair.givenUp().forEach(file -> tell("Gave up", "give up", DamageText.nameAndContent(file) + "."));
        repair.givenUpCommits()
                .forEach(lost -> tell("Gave up", "give up", "the rows of the lost commit " + lost.version() + "."));
        repair.unlisted().forEach(file -> tell("Moved", "move", file + " to _damaged/, as no commit vouches for it."));
        if (found.snapshot().logDamage().hasGap()) {
            console.tell(
                    "The files of a lost commit cannot be verified, so their rows stay out. Ingest their originals"
                            + " again; add --replace if ingest says that it knows them. Then run 'tracevault repair --give-up', and queries stop warning.");
        }
        if (found.snapshot().hasLostHead()) {
            console.tell("Warning: the lost commit was the newest. If it changed keys or the column policy, nothing"
                    + " proves that vault.json still has that change. Check it with 'tracevault keys list'.");
        }
    }

    /** {@code after} is the vault as the repair leaves it. */
    void tellLeft(Snapshot after, List<DataFile> refused) {
        if (!DamageText.lacksRows(after)) {
            return;
        }
        if (dryRun) {
            console.tell("The vault would then lack these:");
        }
        DamageText.lines(after).forEach(console::tell);
        if (after.setAside().stream().anyMatch(file -> file.table().equals(Sources.TABLE.name()))) {
            console.tell("Without its rows of sources, ingest does not recognise those inputs by their content.");
        }
        refused.forEach(
                file -> console.tell(file.path() + " matches the log again, but rows have been forgotten, replaced"
                        + " or ingested since it was set aside. Taking it back could undo that, or count rows twice."
                        + " To take it back all the same, add --restore-anyway."));
        console.tell("Queries that would read these say so, and exit with 3."
                + (after.setAside().size() > refused.size()
                        ? " If a backup has a file that is set aside, copy it to its old place and run 'tracevault repair' again."
                        : "")
                + " To do without them for good, run 'tracevault repair --give-up'.");
    }

    private void tellDone(LogFault fault) {
        String file = fault.file().toString();
        switch (fault.kind()) {
            case ENTRY_WITH_COPY -> tell("Restored", "restore", file + " from its copy.");
            case COPY -> tell("Restored", "restore", file + " from the log entry.");
            case CHECKPOINT -> tell("Deleted", "delete", "the damaged checkpoint " + file + ".");
            case ENTRY_IN_CHECKPOINT ->
                tell(
                        "Recorded",
                        "record",
                        "that " + fault.describe() + ". A checkpoint holds its changes, so no row is lost.");
            case LOST_ENTRY ->
                tell(
                        "Recorded",
                        "record",
                        "that " + fault.describe() + "."
                                + (dryRun ? " After that, it can no longer be restored from a backup." : ""));
        }
    }

    private void tell(String done, String verb, String rest) {
        console.tell((dryRun ? "Would " + verb : done) + " " + rest);
    }
}
