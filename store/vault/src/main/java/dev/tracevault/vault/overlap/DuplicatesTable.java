package dev.tracevault.vault.overlap;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.TaskWriter;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** The internal table that stores duplicates: a row for each stripe of {@code flows} that has any. */
public final class DuplicatesTable {
    private static final Table.Builder COLUMNS = new Table.Builder();
    private static final Column STRIPE =
            COLUMNS.add("_stripe", ColumnType.TEXT, "The file's path, '#' and the stripe's number");
    private static final Column POSITIONS = COLUMNS.add("_positions", ColumnType.TEXT, "A bitmap, in Base64");

    public static final Table TABLE = COLUMNS.build("_duplicates", "The rows of a stripe that traffic leaves out");

    private DuplicatesTable() {}

    /** Writes one file for some files of one day, unless they have no duplicates. */
    static Optional<DataFile> write(TaskWriter writer, List<DataFile> flows, Duplicates duplicates) {
        RowWriter row = writer.newSink().writer(TABLE);
        for (Stripe stripe : duplicates.stripesOf(flows)) {
            if (!stripe.duplicates().isEmpty()) {
                row.begin(stripe.file().minTsMicros(), 0);
                row.setText(STRIPE, stripe.id());
                row.setText(
                        POSITIONS,
                        Base64.getEncoder().encodeToString(stripe.duplicates().toByteArray()));
                row.end();
            }
        }
        return writer.finish().stream().findFirst();
    }

    static Duplicates read(ReadableVault vault, DataFile file) {
        Duplicates duplicates = new Duplicates();
        Scan.of(List.of(STRIPE, POSITIONS))
                .forEachRow(
                        vault,
                        Stripe.allOf(List.of(file)),
                        row -> duplicates.positions.put(
                                requireNonNull(row.getText(STRIPE)),
                                BitSet.valueOf(Base64.getDecoder().decode(requireNonNull(row.getText(POSITIONS))))));
        return duplicates;
    }
}
