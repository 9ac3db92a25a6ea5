package dev.tracevault.ingest.captures;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stored capture that was read as traffic.
 *
 * @param stream the same for captures that were decoded together, and whose rows may therefore count each other's
 *     packets: the files of one ingest, or the rolls of a collector's interface
 * @param holderIds the sources that held some of its packets already
 */
record CaptureSource(long id, Bounds span, String stream, boolean isLive, Set<Long> holderIds) {
    private static final Set<String> KINDS = Set.of("pcap", "pcapng");

    /** How the fingerprint of a collector's source starts, as it has no content to sum. */
    private static final String LIVE_FINGERPRINT = "0000000000000000-0000000000000000-0-";

    private static final List<Column> COLUMNS = List.of(
            Table.TS,
            Table.SENSOR,
            Table.SOURCE_ID,
            Sources.END_TS,
            Sources.INGESTED_AT,
            Sources.NAME,
            Sources.KIND,
            Sources.FINGERPRINT,
            Sources.KNOWN);

    static boolean isCapture(@Nullable String kind) {
        return kind != null && KINDS.contains(kind);
    }

    /** Reads one sensor's captures from files of the table {@code sources}. */
    static List<CaptureSource> readAll(Vault vault, List<DataFile> files, @Nullable String sensor) {
        List<CaptureSource> sources = new ArrayList<>();
        vault.forEachRow(files, COLUMNS, row -> {
            if (isCapture(row.getText(Sources.KIND)) && Objects.equals(row.getText(Table.SENSOR), sensor)) {
                sources.add(of(row));
            }
        });
        return sources;
    }

    private static CaptureSource of(Row row) {
        boolean isLive = requireNonNull(row.getText(Sources.FINGERPRINT)).startsWith(LIVE_FINGERPRINT);
        return new CaptureSource(
                row.getLong(Table.SOURCE_ID),
                new Bounds(row.getLong(Table.TS), row.getLong(Sources.END_TS)),
                isLive ? "interface " + row.getText(Sources.NAME) : "ingest " + row.getLong(Sources.INGESTED_AT),
                isLive,
                holderIds(row.getText(Sources.KNOWN)));
    }

    private static Set<Long> holderIds(@Nullable String json) {
        try {
            return json == null
                    ? Set.of()
                    : JSON.std.mapFrom(json).keySet().stream()
                            .map(Long::valueOf)
                            .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
