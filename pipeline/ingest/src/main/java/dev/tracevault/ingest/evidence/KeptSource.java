package dev.tracevault.ingest.evidence;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A source, with its evidence if it has any.
 *
 * @param hadCopies whether its ingest left out a mirror port's copies of packets
 * @param file the sealed copy, within the vault
 */
record KeptSource(
        long id,
        boolean isCapture,
        @Nullable String sensor,
        long ingestedAt,
        long firstMicros,
        long lastMicros,
        long startOffset,
        long endOffset,
        boolean hadCopies,
        @Nullable String file) {
    /** Returns the vault's sources in time order. */
    static List<KeptSource> readAll(Vault vault, Snapshot snapshot) {
        Map<Long, String> files = new HashMap<>();
        vault.forEachRow(
                snapshot.files(Evidence.TABLE),
                List.of(Table.SOURCE_ID, Evidence.FILE),
                row -> files.put(row.getLong(Table.SOURCE_ID), row.getText(Evidence.FILE)));
        // Evidence that is set aside or given up is no longer kept, although its row may remain.
        files.values().removeIf(snapshot::hasRemoved);
        List<KeptSource> sources = new ArrayList<>();
        vault.forEachRow(
                snapshot.files(Sources.TABLE),
                List.of(
                        Table.TS,
                        Table.SENSOR,
                        Table.SOURCE_ID,
                        Sources.KIND,
                        Sources.INGESTED_AT,
                        Sources.END_TS,
                        Sources.START_OFFSET,
                        Sources.END_OFFSET,
                        Sources.NOTES),
                row -> sources.add(new KeptSource(
                        row.getLong(Table.SOURCE_ID),
                        Set.of("pcap", "pcapng").contains(requireNonNull(row.getText(Sources.KIND))),
                        row.getText(Table.SENSOR),
                        row.getLong(Sources.INGESTED_AT),
                        row.getLong(Table.TS),
                        row.getLong(Sources.END_TS),
                        row.getLong(Sources.START_OFFSET),
                        row.getLong(Sources.END_OFFSET),
                        Objects.toString(row.getText(Sources.NOTES), "").contains(DuplicateFilter.NOTE),
                        files.get(row.getLong(Table.SOURCE_ID)))));
        sources.sort(Comparator.comparingLong(KeptSource::firstMicros));
        return sources;
    }

    boolean overlaps(long fromMicros, long toMicros) {
        return isCapture && lastMicros >= fromMicros && firstMicros <= toMicros;
    }

    boolean holdsStartOf(long connectionId) {
        return isCapture && connectionId >= id + startOffset && connectionId < id + endOffset;
    }

    /** Whether a connection that began in the earlier source may have gone on in this one. */
    boolean mayContinue(KeptSource earlier) {
        return id != earlier.id
                && Objects.equals(sensor, earlier.sensor)
                && (ingestedAt == earlier.ingestedAt || firstMicros >= earlier.lastMicros);
    }

    /** Whether both are captures of one sensor, and overlap in time. */
    boolean maySharePacketsWith(KeptSource other) {
        return id != other.id && Objects.equals(sensor, other.sensor) && overlaps(other.firstMicros, other.lastMicros);
    }

    String lacksEvidence() {
        return "source " + id + " has no evidence; ingest its file again with --keep-evidence";
    }
}
