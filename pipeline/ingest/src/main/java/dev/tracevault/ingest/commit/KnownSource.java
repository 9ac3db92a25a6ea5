package dev.tracevault.ingest.commit;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Column;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the vault remembers of an input, so as to recognise it again.
 *
 * @param leadSum a checksum of the first {@link #LEAD_BYTES}, which finds the source that a very short input is a copy
 *     of
 * @param headSum a checksum of the first {@link Input#HEAD_BYTES}, by which the source is looked up
 * @param fingerprint covers the bytes up to any damage, so that a repaired copy continues the source
 * @param records how many were read; 0 until a cluster's tasks have counted them
 * @param holderIds the other sources that held some of its records already
 */
public record KnownSource(
        long id,
        String name,
        String kind,
        long leadSum,
        long headSum,
        Fingerprint fingerprint,
        long totalBytes,
        long startOffset,
        long endOffset,
        long records,
        boolean hasRecords,
        @Nullable String damage,
        Set<Long> holderIds,
        SourceOptions options) {
    static final int LEAD_BYTES = 1024;

    private static final List<Column> COLUMNS = Stream.concat(
                    Stream.of(
                            Table.SOURCE_ID,
                            Sources.NAME,
                            Sources.KIND,
                            Sources.SIZE,
                            Sources.FINGERPRINT,
                            Sources.START_OFFSET,
                            Sources.END_OFFSET,
                            Sources.RECORDS,
                            Sources.DAMAGE,
                            Sources.KNOWN),
                    SourceOptions.COLUMNS.stream())
            .toList();

    private static final Pattern HOLDER_ID = Pattern.compile("\"(\\d+)\"");

    /** No file can repeat what a collector received, so such a source has the fingerprint of nothing. */
    static KnownSource ofLive(Source source, String name, String kind) {
        return new KnownSource(
                source.id(),
                name,
                kind,
                0,
                0,
                Fingerprint.of(new byte[0], 0),
                source.endOffset(),
                0,
                source.endOffset(),
                source.records(),
                false,
                null,
                Set.of(),
                SourceOptions.UNRECORDED);
    }

    /** Describes a whole input that is held in memory. */
    public static KnownSource of(Source source, String name, String kind, byte[] content) {
        return new KnownSource(
                source.id(),
                name,
                kind,
                leadSum(content, 0),
                ChunkSum.of(content, 0, Math.min(content.length, Input.HEAD_BYTES)),
                Fingerprint.of(content, content.length),
                content.length,
                source.startOffset(),
                content.length,
                source.records(),
                source.hasRecords(),
                null,
                Set.of(),
                SourceOptions.UNRECORDED);
    }

    /**
     * The start time is mixed in because the first bytes of a capture may be nothing but a file header that many share.
     */
    public static long leadSum(byte[] head, long startMicros) {
        return ChunkSum.of(head, 0, Math.min(head.length, LEAD_BYTES)) ^ startMicros;
    }

    static List<KnownSource> readAll(Vault vault, List<DataFile> files) {
        List<KnownSource> sources = new ArrayList<>();
        vault.forEachRow(
                files.stream()
                        .filter(file -> file.table().equals(Sources.TABLE.name()))
                        .toList(),
                COLUMNS,
                row -> sources.add(read(row)));
        return sources;
    }

    public static KnownSource read(Row row) {
        String[] parts = requireNonNull(row.getText(Sources.FINGERPRINT)).split("-", -1);
        String kind = requireNonNull(row.getText(Sources.KIND));
        return new KnownSource(
                row.getLong(Table.SOURCE_ID),
                requireNonNull(row.getText(Sources.NAME)),
                kind,
                HexFormat.fromHexDigitsToLong(parts[0]),
                HexFormat.fromHexDigitsToLong(parts[1]),
                new Fingerprint(Long.parseLong(parts[2]), parts[3]),
                row.getLong(Sources.SIZE),
                row.getLong(Sources.START_OFFSET),
                row.getLong(Sources.END_OFFSET),
                row.getLong(Sources.RECORDS),
                row.getLong(Sources.RECORDS) > 0,
                row.getText(Sources.DAMAGE),
                HOLDER_ID
                        .matcher(Objects.toString(row.getText(Sources.KNOWN), ""))
                        .results()
                        .map(id -> Long.valueOf(id.group(1)))
                        .collect(Collectors.toUnmodifiableSet()),
                SourceOptions.read(row, kind));
    }

    KnownSource with(String otherName, SourceOptions otherOptions) {
        return new KnownSource(
                id,
                otherName,
                kind,
                leadSum,
                headSum,
                fingerprint,
                totalBytes,
                startOffset,
                endOffset,
                records,
                hasRecords,
                damage,
                holderIds,
                otherOptions);
    }

    /** How many bytes the fingerprint covers. */
    public long size() {
        return fingerprint.size();
    }

    /** Whether a collector received it, so that no file has its bytes. */
    public boolean isLive() {
        return headSum == 0 && size() == 0;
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
