package dev.tracevault.ingest.table;

import dev.tracevault.text.DateOrder;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** A way to read a cell as something other than text. */
enum CellFormat {
    TRUTH("true or false"),
    DECIMAL_POINT("a number"),
    DECIMAL_COMMA("a number"),
    DAY_FIRST("a date"),
    MONTH_FIRST("a date");

    final String description;

    CellFormat(String description) {
        this.description = description;
    }

    /**
     * Returns a {@code Boolean}, {@code Long}, {@code Double} or {@code Instant}, or null if the cell is not in this
     * format.
     */
    @Nullable
    Object parse(String cell, ZoneId zone) {
        return switch (this) {
            case TRUTH ->
                (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) ? Boolean.valueOf(cell) : null;
            case DECIMAL_POINT -> DecimalMark.POINT.parse(cell);
            case DECIMAL_COMMA -> DecimalMark.COMMA.parse(cell);
            case DAY_FIRST -> DateOrder.DAY_FIRST.parse(cell, zone);
            case MONTH_FIRST -> DateOrder.MONTH_FIRST.parse(cell, zone);
        };
    }

    boolean isAllowedBy(TableOptions options) {
        return switch (this) {
            case TRUTH -> true;
            case DECIMAL_POINT -> options.decimal() != DecimalMark.COMMA;
            case DECIMAL_COMMA -> options.decimal() != DecimalMark.POINT;
            case DAY_FIRST -> options.dates() != DateOrder.MONTH_FIRST;
            case MONTH_FIRST -> options.dates() != DateOrder.DAY_FIRST;
        };
    }
}
