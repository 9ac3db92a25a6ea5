package dev.tracevault.cli.vault;

import dev.tracevault.cli.output.Units;
import dev.tracevault.collector.erasure.ErasurePlan;
import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.ErasurePlan.HeldEvidence;
import dev.tracevault.collector.erasure.ErasurePlan.WaitingRecords;
import dev.tracevault.collector.erasure.ErasureResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code forget} tells the user. It does not repeat the value, as its output may be logged. */
final class ErasureText {
    private ErasureText() {}

    static List<String> ofPlan(ErasurePlan plan) {
        List<String> lines = new ArrayList<>();
        addSection(lines, "Rows that go:", rowsOf(plan, false));
        addSection(lines, "Rows that stay, but lose the cells that hold it:", rowsOf(plan, true));
        addSection(
                lines,
                "Records that a collector or a server keeps:",
                plan.waiting().stream().map(ErasureText::ofWaiting));
        addSection(lines, "Evidence:", plan.evidence().stream().map(held -> ofEvidence(held, plan.sourceNames())));
        if (plan.evidence().stream().anyMatch(held -> held.reason() == ErasurePlan.Reason.MAY_HOLD)) {
            lines.add(
                    "  \"May hold\" means that its bytes occur, perhaps by chance, or that a part cannot be searched.");
        }
        addSection(
                lines,
                "Damaged files, which cannot be searched:",
                Stream.concat(
                        plan.damaged().stream().map(file -> file.path() + ": " + Units.count(file.rows(), "row")),
                        plan.unlisted().stream().map(file -> file + ": in no commit")));
        if (plan.leftovers() > 0) {
            lines.add("Also deleted, unread: " + Units.count(plan.leftovers(), "file")
                    + " that compaction retired or a writer left behind.");
        }
        lines.addAll(plan.notes());
        return lines;
    }

    static String ofRemoved(ErasureResult result) {
        List<String> parts = new ArrayList<>(List.of("Removed " + Units.count(result.rows(), "row")));
        if (result.records() > 0) {
            parts.add("took it out of " + Units.count(result.records(), "record"));
        }
        if (result.blankedRows() > 0) {
            parts.add("blanked cells of " + Units.count(result.blankedRows(), "row"));
        }
        if (result.files() > 0) {
            parts.add("dropped " + Units.count(result.files(), "whole file"));
        }
        return String.join("; ", parts) + ".";
    }

    static List<String> ofRemains(ErasureResult result, boolean isOfSources) {
        List<String> lines = new ArrayList<>();
        addSection(lines, "The erasure is not finished:", result.remains().stream());
        if (result.unseenSpools() > 0) {
            lines.add("Collectors have also used " + Units.count(result.unseenSpools(), "spool")
                    + " outside the vault, which may hold it. "
                    + (isOfSources
                            ? "A collector keeps only its last 15 minutes of lines, and its open connections."
                            : "Run forget again with --spool DIR for each that still exists."));
        }
        return lines.isEmpty() ? List.of("The erasure is complete. Backups and exports are beyond its reach.") : lines;
    }

    private static Stream<String> rowsOf(ErasurePlan plan, boolean blanked) {
        int width = plan.rows().stream()
                .mapToInt(rows -> rows.deletion().table().name().length())
                .max()
                .orElse(1);
        return plan.rows().stream()
                .filter(rows -> rows.isBlanked() == blanked)
                .map(rows -> String.format(
                        Locale.ROOT,
                        "%-" + width + "s  %s in %s%s",
                        rows.deletion().table().name(),
                        Units.count(rows.deletion().rows(), "row"),
                        Units.count(rows.deletion().files().size(), "file"),
                        columnsOf(rows)));
    }

    private static String columnsOf(ChosenRows rows) {
        return rows.rowsByColumn().isEmpty()
                ? ""
                : rows.rowsByColumn().entrySet().stream()
                        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                        .map(column -> Units.count(column.getValue()) + " by " + column.getKey())
                        .collect(Collectors.joining(", ", " (", ")"));
    }

    private static String ofWaiting(WaitingRecords waiting) {
        return waiting.folder() + ": " + Units.count(waiting.records(), "record")
                + (waiting.unreadableBytes() > 0
                        ? ", and " + Units.bytes((double) waiting.unreadableBytes()) + " that a crash left unreadable"
                        : "")
                + (waiting.isInUse() ? "; a running process has locked it" : "");
    }

    private static String ofEvidence(HeldEvidence held, Map<Long, String> sourceNames) {
        String why =
                switch (held.reason()) {
                    case OF_THE_SOURCE -> "goes with its source";
                    case HOLDS -> "holds it";
                    case MAY_HOLD -> "may hold it";
                    case SET_ASIDE -> "may hold it, and is set aside as damaged";
                };
        String name = held.file().path();
        if (held.sourceId().isPresent()) {
            long id = held.sourceId().getAsLong();
            name = "source " + id + (sourceNames.containsKey(id) ? ", " + sourceNames.get(id) : "");
        }
        return name + " (" + Units.bytes((double) held.file().bytes()) + "): " + why;
    }

    private static void addSection(List<String> lines, String title, Stream<String> items) {
        List<String> indented = items.map(item -> "  " + item).toList();
        if (!indented.isEmpty()) {
            lines.add(title);
            lines.addAll(indented);
        }
    }
}
