package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code findings}. All but {@code ts} are encrypted. */
public final class Findings {
    private static final Table.Builder COLUMNS = new Table.Builder().encryptingCommonColumns();

    public static final Column END_TS = COLUMNS.endTime(Protection.CONTENT, "When it was last seen");
    public static final Column FOUND_AT =
            add("found_at", ColumnType.TIMESTAMP, "When it was stored, or last became more severe");
    public static final Column RULE = add("rule", ColumnType.TEXT, "The rule that found it");
    public static final Column SEVERITY = add("severity", ColumnType.TEXT, "low, medium, high or critical");
    public static final Column SUBJECT = add("subject", ColumnType.TEXT, "The address or subnet that it is about");
    public static final Column TARGET = add("target", ColumnType.TEXT, "The host, service, account or domain involved");
    public static final Column NUMBERS = add("numbers", ColumnType.TEXT, "What triggered it, as a JSON object");
    public static final Column TECHNIQUE = add("technique", ColumnType.TEXT, "Its MITRE ATT&CK id");
    public static final Column EVIDENCE = add("evidence", ColumnType.TEXT, "A query that shows its evidence");

    public static final Table TABLE = COLUMNS.build("findings", TableKind.RESULTS, "Something that a detection rule found");

    private Findings() {}

    private static Column add(String name, ColumnType type, String description) {
        return COLUMNS.add(name, type, Protection.CONTENT, description);
    }
}
