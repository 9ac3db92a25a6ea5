package dev.tracevault.vault.overlap;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.DuplicateFlows;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.TaskWriter;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Writes and reads the files of {@link DuplicateFlows}, which have a row for each stripe with duplicates. */
final class DuplicatesFile {
    private DuplicatesFile() {}

    /** Writes the duplicates of some files of one day into a single file. Returns empty if they have none. */
    static Optional<DataFile> write(TaskWriter writer, List<DataFile> flows, Duplicates duplicates) {
        RowWriter row = writer.newSink().writer(DuplicateFlows.TABLE);
        for (Stripe stripe : duplicates.stripesOf(flows)) {
            if (!stripe.duplicates().isEmpty()) {
                row.begin(stripe.file().minTsMicros(), 0);
                row.setText(DuplicateFlows.STRIPE, stripe.id());
                row.setText(
                        DuplicateFlows.POSITIONS,
                        Base64.getEncoder().encodeToString(stripe.duplicates().toByteArray()));
                row.end();
            }
        }
        return writer.finish().stream().findFirst();
    }

    static Duplicates read(ReadableVault vault, DataFile file) {
        Duplicates duplicates = new Duplicates();
        Scan.of(List.of(DuplicateFlows.STRIPE, DuplicateFlows.POSITIONS))
                .forEachRow(
                        vault,
                        Stripe.allOf(List.of(file)),
                        row -> duplicates.positions.put(
                                requireNonNull(row.getText(DuplicateFlows.STRIPE)),
                                BitSet.valueOf(Base64.getDecoder()
                                        .decode(requireNonNull(row.getText(DuplicateFlows.POSITIONS))))));
        return duplicates;
    }
}
