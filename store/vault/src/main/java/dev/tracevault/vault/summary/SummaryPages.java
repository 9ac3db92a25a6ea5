package dev.tracevault.vault.summary;

import dev.tracevault.model.Column;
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
        boolean[] isText = textsAmong(summary.dimensions);
        long[] values = new long[isText.length];
        for (int entry = sums.nextEntry(0); entry >= 0; entry = sums.nextEntry(entry + 1)) {
            for (int dimension = 0; dimension < values.length; dimension++) {
                long value = sums.dimension(entry, dimension);
                values[dimension] = isText[dimension] ? sums.texts.unpacked(value) : value / unit(summary, dimension);
            }
            Varints page =
                    pages[summary.isByAddress() ? Math.floorMod(sums.texts.stableHash(values[0]), pages.length) : 0];
            page.add(sums.flags(entry));
            for (int dimension = 0; dimension < values.length; dimension++) {
                boolean isNull = (sums.flags(entry) & Sums.nullFlag(dimension)) != 0;
                if (!isNull && isText[dimension]) {
                    sums.texts.write(values[dimension], page);
                } else if (!isNull) {
                    page.add(values[dimension]);
                }
            }
            page.add(sums.counter(entry, Sums.BYTES));
            page.add(sums.counter(entry, Sums.PACKETS));
            page.add(sums.counter(entry, Sums.FLOWS));
        }
        return IntStream.range(0, pages.length)
                .mapToObj(number -> new AppendixWriter.Content(number, pages[number].toByteArray()))
                .filter(page -> page.bytes().length > 0)
                .toList();
    }

    static void read(SummaryKind summary, ByteBuffer page, TextCodes texts, Entries entries) {
        boolean[] isText = textsAmong(summary.dimensions);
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

    private static boolean[] textsAmong(List<Column> columns) {
        boolean[] isText = new boolean[columns.size()];
        for (int index = 0; index < isText.length; index++) {
            isText[index] = columns.get(index).type() == ColumnType.TEXT;
        }
        return isText;
    }

    private static long unit(SummaryKind summary, int dimension) {
        return dimension == 0 ? Math.max(1, summary.resolutionMicros) : 1;
    }
}
