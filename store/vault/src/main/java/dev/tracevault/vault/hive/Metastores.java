package dev.tracevault.vault.hive;

import java.net.URI;
import java.util.List;

/** Registers tables in a Hive metastore. The cluster module provides the implementation, through ServiceLoader. */
public interface Metastores {
    /** What registering did to one table. */
    record Outcome(String table, Action action, int addedDays, int droppedDays) {}

    enum Action {
        CREATED,
        REPLACED,
        KEPT
    }

    /** Makes the database describe these tables. It deletes no file, and touches no table that is not this vault's. */
    List<Outcome> register(URI metastore, String database, List<HiveTable> tables);
}
