package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.TEXT;

import dev.tracevault.model.Column;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code evidence}. */
public final class Evidence {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column END_TS = COLUMNS.endTime("Time of the source's latest record");
    public static final Column FILE = COLUMNS.add("file", TEXT, "The sealed copy, within the vault");
    public static final Column SIZE = COLUMNS.add("size", BIGINT, "Bytes of the original, compressed if it was");
    public static final Column SHA256 =
            COLUMNS.add("sha256", TEXT, Protection.CONTENT, "Of the original, as sha256sum prints it");
    public static final Column STRETCHES =
            COLUMNS.add("stretches", TEXT, "For a capture, the offsets and times by which extract finds packets");

    public static final Table TABLE = COLUMNS.build("evidence", TableKind.CATALOG, "The original of a source, kept with --keep-evidence");

    private Evidence() {}
}
