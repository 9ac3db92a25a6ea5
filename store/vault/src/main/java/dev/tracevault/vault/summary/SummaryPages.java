package dev.tracevault.vault.summary;

import dev.tracevault.model.ColumnType;
import dev.tracevault.vault.file.AppendixWriter;
import dev.tracevault.vault.file.Varints;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
    static List<AppendixWriter.Content> write(SummaryKind summary, Sums sums) {
        Varints[] pages =
                Stream.generate(Varints::new).limit(SummaryKind.ADDRESS_PAGES).toArray(Varints[]::new);
        for (int entry = sums.nextEntry(0); entry >= 0; entry = sums.nextEntry(entry + 1)) {
            long first = valueOf(summary, sums, entry, 0);
            writeEntry(summary, sums, entry, first, pages[summary.isByAddress() ? pageOf(sums.texts, first) : 0]);
        }
        return Stream.concat(
                        IntStream.range(0, pages.length)
                                .mapToObj(number -> new AppendixWriter.Content(number, pages[number].toByteArray()))
                                .filter(page -> page.bytes().length > 0),
                        Leaders.pageOf(summary, sums).stream())
                .toList();
    }

    /** The page by hash of an address, whose code is as a page gives it. */
    static int pageOf(TextCodes texts, long code) {
        return Math.floorMod(texts.stableHash(code), SummaryKind.ADDRESS_PAGES);
    }

    static void writeEntry(SummaryKind summary, Sums sums, int entry, Varints page) {
        writeEntry(summary, sums, entry, valueOf(summary, sums, entry, 0), page);
    }

    private static void writeEntry(SummaryKind summary, Sums sums, int entry, long firstValue, Varints page) {
        page.add(sums.flags(entry));
        for (int dimension = 0; dimension < summary.dimensions.size(); dimension++) {
            if ((sums.flags(entry) & Sums.nullFlag(dimension)) == 0) {
                long value = dimension == 0 ? firstValue : valueOf(summary, sums, entry, dimension);
                if (isText(summary, dimension)) {
                    sums.texts.write(value, page);
                } else {
                    page.add(value);
                }
            }
        }
        page.add(sums.counter(entry, Sums.BYTES));
        page.add(sums.counter(entry, Sums.PACKETS));
        page.add(sums.counter(entry, Sums.FLOWS));
    }

    private static long valueOf(SummaryKind summary, Sums sums, int entry, int dimension) {
        long value = sums.dimension(entry, dimension);
        return isText(summary, dimension) ? sums.texts.unpacked(value) : value / unit(summary, dimension);
    }

    static void read(SummaryKind summary, ByteBuffer page, TextCodes texts, Entries entries) {
        boolean[] isText = new boolean[summary.dimensions.size()];
        for (int dimension = 0; dimension < isText.length; dimension++) {
            isText[dimension] = isText(summary, dimension);
        }
        long[] key = new long[isText.length + 1];
        while (page.hasRemaining()) {
            key[0] = Varints.read(page);
            for (int dimension = 0; dimension < isText.length; dimension++) {
                if ((key[0] & Sums.nullFlag(dimension)) != 0) {
                    key[dimension + 1] = 0;
                } else {
                    key[dimension + 1] =
                            isText[dimension] ? texts.read(page) : Varints.read(page) * unit(summary, dimension);
                }
            }
            entries.accept(key, Varints.read(page), Varints.read(page), Varints.read(page));
        }
    }

    private static boolean isText(SummaryKind summary, int dimension) {
        return summary.dimensions.get(dimension).type() == ColumnType.TEXT;
    }

    private static long unit(SummaryKind summary, int dimension) {
        return dimension == 0 ? Math.max(1, summary.resolutionMicros) : 1;
    }
}
