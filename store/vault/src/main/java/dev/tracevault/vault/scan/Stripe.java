package dev.tracevault.vault.scan;

import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One ORC stripe of a data file, which is the unit of parallel reading.
 *
 * @param duplicates the {@linkplain Batches#position positions} of the rows that {@code traffic} leaves out
 * @param wantedRows the numbers, within the file, beyond which no row can pass the scan's filters
 */
public record Stripe(DataFile file, int number, BitSet duplicates, Bounds wantedRows) implements ScanPart {
    public static List<Stripe> allOf(List<DataFile> files) {
        return files.stream()
                .flatMap(file -> IntStream.range(0, file.stripes())
                        .mapToObj(number -> new Stripe(file, number, new BitSet(0), Bounds.ALL)))
                .toList();
    }

    public Stripe withDuplicates(BitSet positions) {
        return new Stripe(file, number, positions, wantedRows);
    }

    public Stripe within(Bounds rows) {
        return new Stripe(file, number, duplicates, rows);
    }

    @Override
    public long rows() {
        return file.rows() / file.stripes();
    }

    @Override
    public Batches open(Scan scan, Stripes stripes, Runnable checkCancelled) {
        return scan.open(stripes, this);
    }

    /** A name for the stripe that is unique within the vault. */
    public String id() {
        return idOf(file, number);
    }

    public static String idOf(DataFile file, int number) {
        return file.path() + "#" + number;
    }
}
