package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code _exporter_state}, which SQL does not show. */
public final class SavedExporters {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column SESSION = COLUMNS.address("session", "The exporter session that the state belongs to");
    public static final Column CONTENT = COLUMNS.address("content", "A part of the state");

    /**
     * A row's {@code ts} is the time of its session's last export, so the state expires together with the session's
     * flows.
     */
    public static final Table TABLE = COLUMNS.role(ColumnRole.EXPORTER, SESSION)
            .role(ColumnRole.ENCODED, CONTENT)
            .build(
                    "_exporter_state",
                    TableKind.STATE,
                    "Saved decoder state, such as templates, that a sensor's later flow exports need");

    private SavedExporters() {}
}
