package dev.tracevault.ingest.commit;

import static dev.tracevault.model.tables.SavedExporters.CONTENT;
import static dev.tracevault.model.tables.SavedExporters.SESSION;
import static dev.tracevault.model.tables.SavedExporters.TABLE;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.SavedCounts;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes removed sources' traffic out of the saved exporter state, so that it counts if it is ingested again. */
public final class ExporterCounts {
    /** A source's flows from one exporter, whose address is empty if they came from a file that names none. */
    private record Reporter(long sourceId, @Nullable String sensor, String exporter) {}

    private record StoredPart(SavedState state, @Nullable String sensor, long sourceId) {}

    private ExporterCounts() {}

    /**
     * Forgets the running totals and firewall connections that these sources reported last. Templates and sampling
     * rates stay.
     *
     * @param snapshot still has the sources' flows, and the transaction has not replaced its files of exporter state
     */
    public static void forget(Vault vault, Transaction transaction, Snapshot snapshot, Set<Long> sourceIds) {
        if (snapshot.files(TABLE).isEmpty()) {
            return;
        }
        Map<Reporter, Bounds> ends = reportTimes(vault, snapshot, sourceIds);
        for (DataFile file : snapshot.files(TABLE)) {
            List<StoredPart> before = read(vault, file);
            List<StoredPart> after = before;
            for (Map.Entry<Reporter, Bounds> reporter : ends.entrySet()) {
                after = after.stream()
                        .flatMap(part -> without(part, reporter.getKey(), reporter.getValue()).stream())
                        .toList();
            }
            if (!after.equals(before)) {
                transaction.remove(List.of(file));
                write(transaction.newSink(before.get(0).sensor()).writer(TABLE), after);
            }
        }
    }

    /** Whether any exporter has reported running totals or a firewall's connections. */
    public static boolean anySaved(Vault vault, Snapshot snapshot) {
        return snapshot.files(TABLE).stream()
                .flatMap(file -> read(vault, file).stream())
                .anyMatch(part -> SavedCounts.anyIn(part.state()));
    }

    private static Map<Reporter, Bounds> reportTimes(Vault vault, Snapshot snapshot, Set<Long> sourceIds) {
        Map<Reporter, Bounds> ends = new HashMap<>();
        vault.forEachRow(
                snapshot.files(Flows.TABLE),
                List.of(
                        Table.SENSOR,
                        Table.SOURCE_ID,
                        Flows.END_TS,
                        Flows.EXPORTER,
                        Flows.EXPORTED_PACKETS,
                        Flows.EXPORTED_BYTES),
                row -> {
                    if (sourceIds.contains(row.getLong(Table.SOURCE_ID))
                            && !(row.isNull(Flows.EXPORTED_PACKETS)
                                    && row.isNull(Flows.EXPORTED_BYTES)
                                    && row.isNull(Flows.EXPORTER))) {
                        long end = row.getLong(Flows.END_TS);
                        ends.merge(
                                new Reporter(
                                        row.getLong(Table.SOURCE_ID),
                                        row.getText(Table.SENSOR),
                                        Objects.toString(row.getText(Flows.EXPORTER), "")),
                                new Bounds(end, end),
                                Bounds::with);
                    }
                });
        return ends;
    }

    private static List<StoredPart> without(StoredPart part, Reporter reporter, Bounds reported) {
        SavedState state = part.state();
        if (!Objects.equals(part.sensor(), reporter.sensor())
                || !(state.isOfFiles() || state.session().startsWith(reporter.exporter() + " "))) {
            return List.of(part);
        }
        return SavedCounts.without(state, reported).stream()
                .map(left -> new StoredPart(left, part.sensor(), part.sourceId()))
                .toList();
    }

    private static List<StoredPart> read(Vault vault, DataFile file) {
        List<StoredPart> parts = new ArrayList<>();
        vault.forEachRow(
                List.of(file),
                TABLE.columns(),
                row -> parts.add(new StoredPart(
                        new SavedState(
                                requireNonNull(row.getText(SESSION)),
                                row.getLong(Table.TS),
                                requireNonNull(row.getText(CONTENT))),
                        row.getText(Table.SENSOR),
                        row.getLong(Table.SOURCE_ID))));
        return parts;
    }

    private static void write(RowWriter row, List<StoredPart> parts) {
        for (StoredPart part : parts) {
            row.begin(part.state().heardMicros(), part.sourceId());
            row.setText(SESSION, part.state().session());
            row.setText(CONTENT, part.state().content());
            row.end();
        }
    }
}
