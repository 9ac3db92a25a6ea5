package dev.tracevault.vault.summary;

import dev.tracevault.vault.file.AppendixWriter;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.file.Varints;
import dev.tracevault.vault.scan.Stripes;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The page of a summary by address that repeats its largest entries, after a bound on each counter of all the others.
 * For a ranking, these pages usually show that most of the other pages cannot matter.
 */
final class Leaders {
    /** The page's label, which follows those of the pages by hash. */
    static final long LABEL = SummaryKind.ADDRESS_PAGES;

    /** A set of pages by hash has a bit for each. */
    static final int ALL_PAGES = (1 << SummaryKind.ADDRESS_PAGES) - 1;

    /** The most entries that the page has for each counter. */
    private static final int ENTRIES = 128;

    /** What the pages say of one address. */
    private static final class Candidate {
        final int page;
        long atLeast;

        /** Added to the sum of all files' bounds, this gives the most that it can have. */
        long aboveBounds;

        /** How many of the summarised files list it, among those that leave some addresses out. */
        int partialLists;

        Candidate(int page) {
            this.page = page;
        }
    }

    private final SummaryKind summary;
    private final int counter;
    private final TextCodes texts = new TextCodes();
    private final Map<Long, Candidate> candidates = new HashMap<>();
    private long sumOfBounds;
    private int partialLists;

    private Leaders(SummaryKind summary, Ranking ranking) {
        this.summary = summary;
        this.counter = ranking.counterPlace();
    }

    /** There is none if an address's sums are spread over several entries. */
    static Optional<AppendixWriter.Content> pageOf(SummaryKind summary, Sums sums) {
        if (!summary.isByAddress() || !sums.hasWholeGroups()) {
            return Optional.empty();
        }
        Varints page = new Varints();
        long[] bounds = new long[Sums.COUNTERS];
        for (int counter = 0; counter < bounds.length; counter++) {
            bounds[counter] = Math.max(0, sums.nthLargest(counter, ENTRIES + 1));
            page.add(bounds[counter]);
        }
        for (int entry = sums.nextEntry(0); entry >= 0; entry = sums.nextEntry(entry + 1)) {
            if (sums.counter(entry, Sums.BYTES) > bounds[Sums.BYTES]
                    || sums.counter(entry, Sums.PACKETS) > bounds[Sums.PACKETS]
                    || sums.counter(entry, Sums.FLOWS) > bounds[Sums.FLOWS]) {
                SummaryPages.writeEntry(summary, sums, entry, page);
            }
        }
        return Optional.of(new AppendixWriter.Content(LABEL, page.toByteArray()));
    }

    /** Reads the bounds, and leaves the page at its first entry. */
    static long[] readBounds(ByteBuffer page) {
        return new long[] {Varints.read(page), Varints.read(page), Varints.read(page)};
    }

    /**
     * The pages by hash that must be read. Of the addresses in the others, the leaders' pages have the whole sums of all
     * that can lead.
     *
     * @param summarised the leaders' page of each file that counts whole
     * @param readAsRows that of each file of which an unknown part counts
     */
    static int pagesNeeded(
            Stripes vault,
            SummaryKind summary,
            Ranking ranking,
            List<SummaryMerge.FilePage> summarised,
            List<SummaryMerge.FilePage> readAsRows) {
        if (ranking.count() > ENTRIES) {
            return ALL_PAGES;
        }
        Leaders leaders = new Leaders(summary, ranking);
        try {
            summarised.parallelStream().map(one -> one.read(vault)).forEachOrdered(page -> leaders.add(page, true));
            readAsRows.forEach(one -> leaders.add(one.read(vault), false));
            return leaders.pagesNeeded(ranking.count());
        } catch (ArithmeticException | StaleSnapshotException unsettled) {
            return ALL_PAGES;
        }
    }

    private void add(ByteBuffer page, boolean countsWhole) {
        long[] bounds = readBounds(page);
        // Every entry has a flow, so only a page that leaves none out has no bound on them.
        int isPartialList = countsWhole && bounds[Sums.FLOWS] > 0 ? 1 : 0;
        partialLists += isPartialList;
        sumOfBounds = Math.addExact(sumOfBounds, bounds[counter]);
        SummaryPages.read(summary, page, texts, (key, bytes, packets, flows) -> {
            long sum = counter == Sums.BYTES ? bytes : counter == Sums.PACKETS ? packets : flows;
            Candidate candidate = candidates.computeIfAbsent(
                    key[0] == 0 ? key[1] : -1, unused -> new Candidate(SummaryPages.pageOf(texts, key[1])));
            candidate.atLeast = Math.addExact(candidate.atLeast, countsWhole ? sum : 0);
            candidate.aboveBounds = Math.addExact(candidate.aboveBounds, sum - bounds[counter]);
            candidate.partialLists += isPartialList;
        });
    }

    private int pagesNeeded(int count) {
        long[] sums = candidates.values().stream()
                .mapToLong(one -> one.atLeast)
                .sorted()
                .toArray();
        long threshold = sums.length < count ? 0 : sums[sums.length - count];
        if (sumOfBounds >= threshold) {
            return ALL_PAGES; // An address that no page lists could lead.
        }
        int pages = 0;
        for (Candidate candidate : candidates.values()) {
            if (Math.addExact(sumOfBounds, candidate.aboveBounds) >= threshold
                    && candidate.partialLists < partialLists) {
                pages |= 1 << candidate.page;
            }
        }
        return pages;
    }
}
