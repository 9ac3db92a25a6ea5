package dev.tracevault.vault.hive;

import java.net.URI;
import java.util.List;

/** Reaches Hive metastores. The cluster module provides it, through ServiceLoader. */
public interface Metastores {
    /** What became of one table. */
    record Outcome(String table, Action action, int addedDays, int droppedDays) {}

    enum Action {
        CREATED,
        REPLACED,
        KEPT
    }

    /** Makes the database describe these tables. It deletes no file, and touches no table that is not this vault's. */
    List<Outcome> register(URI metastore, String database, List<HiveTable> tables);
}
