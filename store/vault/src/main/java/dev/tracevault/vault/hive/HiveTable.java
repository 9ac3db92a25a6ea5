package dev.tracevault.vault.hive;

import dev.tracevault.filesystem.Places;
import dev.tracevault.model.Column;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.policy.Masking;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One of a vault's tables as an external Hive table.
 *
 * @param days the days that have rows, each of which is a partition
 */
public record HiveTable(
        String name,
        String comment,
        List<Field> columns,
        String location,
        Map<String, String> properties,
        List<LocalDate> days) {
    /** The table property that holds the id of the vault which the table belongs to. */
    public static final String VAULT_PROPERTY = "tracevault.vault";

    public static final Field DAY = new Field("day", "date", "The UTC day of ts");

    /** The longest comment that a metastore can store. */
    private static final int MAX_COMMENT_LENGTH = 256;

    public record Field(String name, String type, String comment) {}

    public static List<HiveTable> allOf(Vault vault, Masking masking) {
        Path folder = vault.folder().toAbsolutePath().normalize();
        String place = (Places.isLocal(folder) ? "file:" : "") + folder;
        if (place.contains(",")) {
            throw new TracevaultException(
                    "Hadoop takes the comma in " + folder + " to separate paths; rename the folder");
        }
        Map<String, String> properties = new TreeMap<>(Map.of(
                ProviderName.PROPERTY,
                new ProviderName(List.of(place), masking).toString(),
                VAULT_PROPERTY,
                vault.id()));
        Snapshot snapshot = vault.snapshot();
        return snapshot.tables().stream()
                .map(table -> new HiveTable(
                        table.name(),
                        table.description(),
                        table.withoutInternalColumns().columns().stream()
                                .map(HiveTable::fieldOf)
                                .toList(),
                        place + "/tables/" + table.name(),
                        properties,
                        snapshot.files(table).stream()
                                .map(DataFile::day)
                                .distinct()
                                .sorted()
                                .toList()))
                .toList();
    }

    /** The name of a day's partition, and of the partition's folder. */
    public static String partitionName(LocalDate day) {
        return DAY.name() + "=" + day;
    }

    private static Field fieldOf(Column column) {
        String type =
                switch (column.type()) {
                    case BOOLEAN -> "boolean";
                    case INTEGER -> "int";
                    case BIGINT -> "bigint";
                    case DOUBLE -> "double";
                    case TEXT -> "string";
                    case TIMESTAMP -> "timestamp";
                };
        String comment = column.description();
        return new Field(column.name(), type, comment.substring(0, Math.min(comment.length(), MAX_COMMENT_LENGTH)));
    }
}
