package dev.tracevault.vault.summary;

import dev.tracevault.model.ColumnType;
import dev.tracevault.vault.file.AppendixWriter;
import dev.tracevault.vault.file.Varints;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Writes and reads a summary's pages. An entry is its flags, each dimension that is not NULL, and then bytes, packets and
 * flows. A time is counted in the summary's periods.
 */
final class SummaryPages {
    /** Takes an entry whose key is laid out as in {@link Sums}. The key is reused. */
    interface Entries {
        void accept(long[] key, long bytes, long packets, long flows);
    }

    private SummaryPages() {}

    /** Each page is labelled with its number. Empty pages are left out. */
    static List<AppendixWriter.Content> write(Summary summary, Sums sums) {
        SortedMap<Integer, Varints> pages = new TreeMap<>();
        for (int entry = sums.nextEntry(0); entry >= 0; entry = sums.nextEntry(entry + 1)) {
            int number = summary.isByAddress() ? Math.floorMod(sums.texts.stableHash(sums.dimension(entry, 0)), Summary.ADDRESS_PAGES) : 0;
            write(summary, sums, entry, pages.computeIfAbsent(number, unused -> new Varints()));
        }
        return pages.entrySet().stream().map(page -> new AppendixWriter.Content(page.getKey(), page.getValue().toByteArray())).toList();
    }

    static void read(Summary summary, ByteBuffer page, TextCodes texts, Entries entries) {
        boolean[] isText = new boolean[summary.dimensions.size()];
        for (int dimension = 0; dimension < isText.length; dimension++) {
            isText[dimension] = summary.dimensions.get(dimension).type() == ColumnType.TEXT;
        }
        long[] key = new long[isText.length + 1];
        while (page.hasRemaining()) {
            key[0] = Varints.read(page);
            for (int dimension = 0; dimension < isText.length; dimension++) {
                if ((key[0] & Sums.nullFlag(dimension)) != 0) {
                    key[dimension + 1] = 0;
                } else {
                    key[dimension + 1] = isText[dimension] ? texts.read(page) : Varints.read(page) * unit(summary, dimension);
                }
            }
            entries.accept(key, Varints.read(page), Varints.read(page), Varints.read(page));
        }
    }

    private static void write(Summary summary, Sums sums, int entry, Varints page) {
        page.add(sums.flags(entry));
        for (int dimension = 0; dimension < summary.dimensions.size(); dimension++) {
            if ((sums.flags(entry) & Sums.nullFlag(dimension)) != 0) {
                continue;
            }
            if (summary.dimensions.get(dimension).type() == ColumnType.TEXT) {
                sums.texts.write(sums.dimension(entry, dimension), page);
            } else {
                page.add(sums.dimension(entry, dimension) / unit(summary, dimension));
            }
        }
        page.add(sums.counter(entry, Sums.BYTES));
        page.add(sums.counter(entry, Sums.PACKETS));
        page.add(sums.counter(entry, Sums.FLOWS));
    }

    private static long unit(Summary summary, int dimension) {
        return dimension == 0 ? Math.max(1, summary.resolutionMicros) : 1;
    }
}
