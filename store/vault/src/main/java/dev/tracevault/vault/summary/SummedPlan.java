package dev.tracevault.vault.summary;

import static java.util.Objects.requireNonNull;

import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.ScanPart;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.scan.Stripes;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one place that chooses between summaries and rows, for a scan whose rows may be added together.
 *
 * @param filesBySummary how many files each summary stands in for
 */
public record SummedPlan(List<ScanPart> parts, Map<SummaryKind, Integer> filesBySummary) {
    /** Stripes are added up in groups, but in small enough ones to keep every thread busy. */
    private static final int MAX_STRIPES_PER_PART = 8;

    private record Choice(SummaryKind summary, List<Appendix.Page> pages) {}

    /**
     * Takes each file from the smallest summary that answers the scan, or else from its rows. A summary counts every row,
     * so it cannot stand in for a file with rows that a second observer repeats.
     */
    public static SummedPlan of(Stripes vault, Scan scan, List<Stripe> stripes, boolean maySummarise) {
        Map<DataFile, List<Stripe>> byFile =
                stripes.stream().collect(Collectors.groupingBy(Stripe::file, LinkedHashMap::new, Collectors.toList()));
        Map<DataFile, Optional<Choice>> choices = byFile.entrySet().parallelStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        file -> maySummarise
                                        && file.getValue().stream().allMatch(stripe -> stripe.duplicates()
                                                .isEmpty())
                                ? choose(vault, scan, file.getKey())
                                : Optional.empty()));
        List<Stripe> unsummarised = new ArrayList<>();
        Map<SummaryKind, Integer> filesBySummary = new EnumMap<>(SummaryKind.class);
        Map<Map.Entry<SummaryKind, Long>, List<SummaryMerge.FilePage>> pagesByNumber = new LinkedHashMap<>();
        byFile.forEach((file, ofFile) -> requireNonNull(choices.get(file))
                .ifPresentOrElse(
                        choice -> {
                            filesBySummary.merge(choice.summary(), 1, Integer::sum);
                            choice.pages().forEach(page -> pagesByNumber
                                    .computeIfAbsent(
                                            Map.entry(choice.summary(), page.label()), unused -> new ArrayList<>())
                                    .add(new SummaryMerge.FilePage(
                                            file,
                                            page,
                                            file.rows() / choice.pages().size())));
                        },
                        () -> unsummarised.addAll(ofFile)));

        List<ScanPart> parts = new ArrayList<>();
        int perPart = Math.max(
                1,
                Math.min(
                        MAX_STRIPES_PER_PART,
                        unsummarised.size() / (4 * Runtime.getRuntime().availableProcessors())));
        for (int first = 0; first < unsummarised.size(); first += perPart) {
            parts.add(new SummedRows(
                    List.copyOf(unsummarised.subList(first, Math.min(unsummarised.size(), first + perPart)))));
        }
        pagesByNumber.forEach((number, pages) -> parts.add(new SummaryMerge(number.getKey(), pages)));
        return new SummedPlan(parts, filesBySummary);
    }

    private static Optional<Choice> choose(Stripes vault, Scan scan, DataFile file) {
        List<SummaryKind> fitting = Stream.of(SummaryKind.values())
                .filter(summary -> summary.answers(scan, file))
                .toList();
        if (file.appendix() == null || fitting.isEmpty()) {
            return Optional.empty();
        }
        try (Appendix appendix = vault.openAppendix(file)) {
            return fitting.stream()
                    .flatMap(summary ->
                            appendix.pagesOf(summary.section()).stream().map(pages -> new Choice(summary, pages)))
                    .findFirst();
        } catch (StaleSnapshotException replaced) {
            // The scan may still be able to read the file's copy.
            return Optional.empty();
        }
    }
}
