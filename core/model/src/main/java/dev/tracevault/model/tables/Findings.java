package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code findings}. All but {@code ts} are encrypted. */
public final class Findings {
    private static final Table.Builder COLUMNS = new Table.Builder().encryptingCommonColumns();

    public static final Column END_TS = COLUMNS.endTime(Protection.CONTENT, "When the activity was last seen");
    public static final Column FOUND_AT =
            add("found_at", ColumnType.TIMESTAMP, "When the finding was stored, or last became more severe");
    public static final Column RULE = add("rule", ColumnType.TEXT, "The name of the detection rule");
    public static final Column SEVERITY =
            add("severity", ColumnType.TEXT, "How severe the finding is: low, medium, high or critical");
    public static final Column SUBJECT =
            add("subject", ColumnType.TEXT, "The address or subnet that the finding is about");
    public static final Column TARGET = add("target", ColumnType.TEXT, "The host, service, account or domain involved");
    public static final Column NUMBERS =
            add("numbers", ColumnType.TEXT, "The figures that triggered the rule, as a JSON object");
    public static final Column TECHNIQUE = add("technique", ColumnType.TEXT, "The id of the MITRE ATT&CK technique");
    public static final Column EVIDENCE =
            add("evidence", ColumnType.TEXT, "A query that shows the rows behind the finding");

    public static final Table TABLE = COLUMNS.role(ColumnRole.OTHER_NAME, Table.SENSOR, SUBJECT, TARGET)
            .role(ColumnRole.IMPERSONAL, Table.SOURCE_ID, END_TS, FOUND_AT, RULE, SEVERITY, TECHNIQUE)
            .role(ColumnRole.PARTY, SUBJECT, TARGET)
            .role(ColumnRole.DETAIL, SEVERITY, RULE)
            .build("findings", TableKind.RESULTS, "Suspicious activity that a detection rule found");

    private Findings() {}

    private static Column add(String name, ColumnType type, String description) {
        return COLUMNS.add(name, type, Protection.CONTENT, description);
    }
}
