package dev.tracevault.cli.vault;

import dev.tracevault.cli.output.Units;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.LostCommit;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.view.MissingRows;
import java.util.List;
import java.util.stream.Stream;

/** Says what a vault lacks, in the same words for {@code verify}, {@code status} and {@code repair}. */
final class DamageText {
    private DamageText() {}

    /** Whether anything is set aside, or recorded as lost and not given up. */
    static boolean lacksRows(Snapshot snapshot) {
        return !snapshot.setAside().isEmpty()
                || snapshot.logDamage().lost().values().stream()
                        .anyMatch(lost -> !lost.missing().isEmpty());
    }

    /** A line for each file that is set aside, and for each lost commit. */
    static List<String> lines(Snapshot snapshot) {
        return Stream.concat(
                        snapshot.setAside().stream()
                                .map(file -> "Set aside: " + nameAndContent(file) + "." + rebuiltPart(snapshot, file)),
                        snapshot.logDamage().lost().values().stream().map(DamageText::describe))
                .toList();
    }

    static String nameAndContent(DataFile file) {
        return file.path() + ", with " + file.describe();
    }

    private static String rebuiltPart(Snapshot snapshot, DataFile file) {
        long missing = snapshot.missingRows(file);
        return missing == file.rows() ? "" : " All but " + Units.count(missing) + " have been rebuilt.";
    }

    private static String describe(LostCommit lost) {
        String effect = lost.isInCheckpoint()
                ? " A checkpoint holds its changes."
                : lost.missing().isEmpty()
                        ? ""
                        : " The vault may lack " + String.join("; ", MissingRows.describeLost(lost.missing())) + ".";
        return "Lost: the log entry of commit " + lost.version() + "." + effect;
    }
}
