package dev.tracevault.ingest.captures;

import dev.tracevault.model.Column;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.util.List;
import java.util.Objects;

/** Deletes the new rows of {@code packets} that are stored already. There are many, so only their hashes are held. */
final class KnownPacketRows {
    /** How many hashes take the memory of one loaded row. */
    private static final int HASHES_PER_ROW = 12;

    private static final List<Column> NUMBERS =
            List.of(Table.TS, Packets.WIRE_BYTES, Packets.PROTOCOL, Packets.SRC_PORT, Packets.DST_PORT);
    private static final List<Column> ADDRESSES = List.of(Packets.SRC_IP, Packets.DST_IP);
    private static final List<Column> COLUMNS = List.of(
            Table.TS,
            Table.SOURCE_ID,
            Packets.WIRE_BYTES,
            Packets.PROTOCOL,
            Packets.SRC_PORT,
            Packets.DST_PORT,
            Packets.SRC_IP,
            Packets.DST_IP);

    private KnownPacketRows() {}

    static void leaveOut(Comparison comparison, SameObservation observation, RowEdits edits) {
        List<DataFile> files = comparison.files(Packets.TABLE, comparison.window);
        List<DataFile> fresh = files.stream().filter(comparison::isNew).toList();
        List<DataFile> stored =
                files.stream().filter(file -> !comparison.isNew(file)).toList();
        long perShare = RowJoin.ROWS_IN_MEMORY * HASHES_PER_ROW;
        long shares =
                fresh.isEmpty() ? 0 : (stored.stream().mapToLong(DataFile::rows).sum() + perShare - 1) / perShare;
        for (long share = 0; share < shares; share++) {
            long current = share;
            LongMap counts = new LongMap();
            for (DataFile file : stored) {
                comparison.vault.forEachRow(List.of(file), COLUMNS, row -> {
                    long sourceId = row.getLong(Table.SOURCE_ID);
                    if (shareOf(row, shares) == current
                            && comparison.includes(file, sourceId, Packets.TABLE)
                            && !observation.isDifferent(sourceId)) {
                        long hash = hashOf(row);
                        counts.put(hash, Math.max(0, counts.get(hash)) + 1);
                    }
                });
            }
            for (DataFile file : fresh) {
                int[] position = {0};
                comparison.vault.forEachRow(List.of(file), COLUMNS, row -> {
                    if (shareOf(row, shares) == current && takeOne(counts, hashOf(row))) {
                        long micros = row.getLong(Table.TS);
                        edits.delete(Packets.TABLE, file, position[0], new Bounds(micros, micros));
                    }
                    position[0]++;
                });
            }
        }
    }

    private static boolean takeOne(LongMap counts, long hash) {
        long count = counts.get(hash);
        if (count > 0) {
            counts.put(hash, count - 1);
        }
        return count > 0;
    }

    private static long shareOf(Row row, long shares) {
        return Math.floorMod(Hashes.mix(row.getLong(Table.TS)), shares);
    }

    private static long hashOf(Row row) {
        long hash = 0;
        for (Column column : NUMBERS) {
            hash = Hashes.mix(hash + row.getLong(column));
        }
        for (Column column : ADDRESSES) {
            hash = Hashes.mix(hash + Objects.hashCode(row.getText(column)));
        }
        return hash;
    }
}
