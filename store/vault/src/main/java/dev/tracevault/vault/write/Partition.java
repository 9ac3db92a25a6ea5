package dev.tracevault.vault.write;

import dev.tracevault.model.Table;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** One table's rows of one UTC day. */
public record Partition(Table table, long epochDay) {
    LocalDate day() {
        return LocalDate.ofEpochDay(epochDay);
    }

    /** The path of one of the partition's files in Hive's layout, relative to the vault's folder. */
    String pathOf(String fileName) {
        return "tables/" + table.name() + "/day=" + day() + "/" + fileName;
    }

    // A table's own hash covers all its columns, which is too slow for a lookup per row.
    @Override
    public int hashCode() {
        return 31 * table.name().hashCode() + Long.hashCode(epochDay);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Partition that && epochDay == that.epochDay && table.equals(that.table);
    }
}
