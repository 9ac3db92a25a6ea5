package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the vault remembers of an input, so as to recognise it again.
 *
 * @param leadSum from {@link #leadSum(byte[], long)}; it finds the source that a very short input is a copy of
 * @param headSum the checksum of its first {@link Input#HEAD_BYTES}, by which it is looked up
 * @param fingerprint covers the bytes up to any damage, so that a repaired copy continues it
 */
record KnownSource(
        long id,
        String name,
        String kind,
        long leadSum,
        long headSum,
        Fingerprint fingerprint,
        long totalBytes,
        long endOffset,
        boolean hasRecords,
        @Nullable String damage) {
    static final int LEAD_BYTES = 1024;

    private static final List<Column> COLUMNS = List.of(
            Table.SOURCE_ID,
            Sources.NAME,
            Sources.KIND,
            Sources.SIZE,
            Sources.FINGERPRINT,
            Sources.END_OFFSET,
            Sources.RECORDS,
            Sources.DAMAGE);

    /** The time tells apart captures whose first bytes are all file header. */
    static long leadSum(byte[] head, long startMicros) {
        return ChunkSum.of(head, 0, Math.min(head.length, LEAD_BYTES)) ^ startMicros;
    }

    static List<KnownSource> readAll(Vault vault, List<DataFile> files) {
        List<KnownSource> sources = new ArrayList<>();
        vault.forEachRow(
                files.stream()
                        .filter(file -> file.table().equals(Sources.TABLE.name()))
                        .toList(),
                COLUMNS,
                row -> {
                    String[] parts =
                            requireNonNull(row.getText(Sources.FINGERPRINT)).split("-", -1);
                    sources.add(new KnownSource(
                            row.getLong(Table.SOURCE_ID),
                            requireNonNull(row.getText(Sources.NAME)),
                            requireNonNull(row.getText(Sources.KIND)),
                            HexFormat.fromHexDigitsToLong(parts[0]),
                            HexFormat.fromHexDigitsToLong(parts[1]),
                            new Fingerprint(Long.parseLong(parts[2]), parts[3]),
                            row.getLong(Sources.SIZE),
                            row.getLong(Sources.END_OFFSET),
                            row.getLong(Sources.RECORDS) > 0,
                            row.getText(Sources.DAMAGE)));
                });
        return sources;
    }

    /** How many bytes the fingerprint covers. */
    long size() {
        return fingerprint.size();
    }

    /** The value of the {@code fingerprint} column. */
    String fingerprintText() {
        return String.join(
                "-",
                HexFormat.of().toHexDigits(leadSum),
                HexFormat.of().toHexDigits(headSum),
                Long.toString(size()),
                fingerprint.digest());
    }
}
