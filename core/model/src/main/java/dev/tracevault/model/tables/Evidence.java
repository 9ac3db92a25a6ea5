package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.TEXT;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code evidence}. */
public final class Evidence {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column END_TS = COLUMNS.endTime("Time of the source's latest record");
    public static final Column FILE = COLUMNS.add("file", TEXT, "The path of the sealed copy within the vault");
    public static final Column SIZE =
            COLUMNS.add("size", BIGINT, "The original's size in bytes, before any decompression");
    public static final Column SHA256 =
            COLUMNS.add("sha256", TEXT, Protection.CONTENT, "The original's SHA-256 digest, as sha256sum prints it");
    public static final Column STRETCHES = COLUMNS.add(
            "stretches", TEXT, "For a capture, an index of offsets and times that extract uses to find packets");

    public static final Table TABLE = COLUMNS.role(ColumnRole.ENCODED, SHA256)
            .role(ColumnRole.IDENTIFIER, SHA256)
            .role(ColumnRole.DETAIL, FILE, SIZE)
            .build("evidence", TableKind.CATALOG, "A sealed copy of an input file, kept with --keep-evidence");

    private Evidence() {}
}
