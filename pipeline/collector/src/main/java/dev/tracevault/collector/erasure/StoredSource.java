package dev.tracevault.collector.erasure;

import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A row of {@code sources}.
 *
 * @param known the JSON object that counts its records which other sources held already; empty if there were none
 */
record StoredSource(
        long id,
        String name,
        String kind,
        String fingerprint,
        long startOffset,
        long endOffset,
        Bounds span,
        String known) {
    /** A fingerprint starts with a checksum of the file's first kilobyte, in this many digits. */
    private static final int LEAD_DIGITS = 16;

    static List<StoredSource> readAll(Vault vault, Snapshot snapshot) {
        List<StoredSource> sources = new ArrayList<>();
        vault.forEachRow(
                snapshot.files(Sources.TABLE),
                Sources.TABLE.columns(),
                row -> sources.add(new StoredSource(
                        row.getLong(Table.SOURCE_ID),
                        Objects.toString(row.getText(Sources.NAME), ""),
                        Objects.toString(row.getText(Sources.KIND), ""),
                        Objects.toString(row.getText(Sources.FINGERPRINT), ""),
                        row.getLong(Sources.START_OFFSET),
                        row.getLong(Sources.END_OFFSET),
                        new Bounds(row.getLong(Table.TS), row.getLong(Sources.END_TS)),
                        Objects.toString(row.getText(Sources.KNOWN), ""))));
        return sources;
    }

    /** Whether a collector received it, in which case no file can be ingested again. */
    boolean isCollected() {
        return fingerprint.startsWith("0".repeat(LEAD_DIGITS) + "-" + "0".repeat(LEAD_DIGITS) + "-0-");
    }

    /** Whether this is what the other's file had gained when it was ingested again, perhaps under a rotated name. */
    boolean continues(StoredSource earlier) {
        return startOffset > 0
                && startOffset == earlier.endOffset
                && id != earlier.id
                && kind.equals(earlier.kind)
                && (name.equals(earlier.name) || fingerprint.regionMatches(0, earlier.fingerprint, 0, LEAD_DIGITS));
    }

    boolean isCapture() {
        return Stream.of(CaptureFormat.values())
                .anyMatch(format -> format.name().equalsIgnoreCase(kind));
    }

    boolean reliesOn(long holderId) {
        return known.contains("\"" + holderId + "\"");
    }
}
