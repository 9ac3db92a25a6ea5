package dev.tracevault.cluster.internal.hive;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.hive.HiveTable;
import dev.tracevault.vault.hive.Metastores.Action;
import dev.tracevault.vault.hive.Metastores.Outcome;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * Brings one database of a metastore up to date. Each step is idempotent, so an interrupted registration can be run
 * again.
 */
record HiveRegistration(ThriftHiveMetastore.Iface metastore, String database, String owner) {
    private static final String ORC = "org.apache.hadoop.hive.ql.io.orc.";
    private static final String EXTERNAL_TABLE = "EXTERNAL_TABLE";
    private static final boolean DELETE_FILES = false;
    private static final short NO_LIMIT = -1;
    private static final int PARTITIONS_PER_CALL = 200;

    List<Outcome> run(List<HiveTable> tables) throws TException {
        createDatabase();
        Map<String, Table> existing = new HashMap<>();
        for (HiveTable table : tables) {
            find(table).ifPresent(found -> existing.put(table.name(), found));
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (HiveTable table : tables) {
            outcomes.add(updatePartitions(table, define(table, existing.get(table.name()))));
        }
        return outcomes;
    }

    private void createDatabase() throws TException {
        try {
            metastore.get_database(database);
        } catch (NoSuchObjectException absent) {
            Database created = new Database(database, null, null, Map.of());
            created.setOwnerName(owner);
            created.setOwnerType(PrincipalType.USER);
            metastore.create_database(created);
        }
    }

    private Optional<Table> find(HiveTable table) throws TException {
        try {
            Table found = metastore
                    .get_table_req(new GetTableRequest(database, table.name()))
                    .getTable();
            if (!Objects.equals(
                    table.properties().get(HiveTable.VAULT_PROPERTY),
                    found.getParameters().get(HiveTable.VAULT_PROPERTY))) {
                throw new TracevaultException("the metastore's table " + database + "." + table.name()
                        + " is not this vault's, so nothing was changed; choose another --database");
            }
            return Optional.of(found);
        } catch (NoSuchObjectException absent) {
            return Optional.empty();
        }
    }

    /**
     * A changed table is dropped and created again, because a metastore refuses most changes of type and each partition
     * has its own copy of the columns.
     */
    private Action define(HiveTable table, @Nullable Table existing) throws TException {
        if (existing != null && describes(existing, table)) {
            return Action.KEPT;
        }
        if (existing != null) {
            metastore.drop_table(database, table.name(), DELETE_FILES);
        }
        Table created = new Table();
        created.setDbName(database);
        created.setTableName(table.name());
        created.setOwner(owner);
        created.setTableType(EXTERNAL_TABLE);
        created.setSd(storage(table, table.location()));
        created.addToPartitionKeys(schemaOf(HiveTable.DAY));
        table.properties().forEach(created::putToParameters);
        created.putToParameters("EXTERNAL", "TRUE");
        created.putToParameters("comment", table.comment());
        metastore.create_table(created);
        return existing == null ? Action.CREATED : Action.REPLACED;
    }

    private Outcome updatePartitions(HiveTable table, Action action) throws TException {
        Set<String> vanished = new TreeSet<>(metastore.get_partition_names(database, table.name(), NO_LIMIT));
        List<Partition> added = new ArrayList<>();
        for (LocalDate day : table.days()) {
            if (!vanished.remove(HiveTable.partitionName(day))) {
                added.add(partition(table, day));
            }
        }
        for (int from = 0; from < added.size(); from += PARTITIONS_PER_CALL) {
            List<Partition> some = added.subList(from, Math.min(added.size(), from + PARTITIONS_PER_CALL));
            metastore.add_partitions_req(new AddPartitionsRequest(database, table.name(), some, true));
        }
        for (String name : vanished) {
            metastore.drop_partition_by_name(database, table.name(), name, DELETE_FILES);
        }
        return new Outcome(table.name(), action, added.size(), vanished.size());
    }

    private Partition partition(HiveTable table, LocalDate day) {
        Partition partition = new Partition();
        partition.setDbName(database);
        partition.setTableName(table.name());
        partition.addToValues(day.toString());
        partition.setSd(storage(table, table.location() + "/" + HiveTable.partitionName(day)));
        partition.setParameters(Map.of());
        return partition;
    }

    private static boolean describes(Table existing, HiveTable table) {
        return existing.getTableType().equals(EXTERNAL_TABLE)
                && existing.getParameters()
                        .entrySet()
                        .containsAll(table.properties().entrySet())
                // Compare only the paths, because the metastore may add a port to the location. The properties above
                // already hold the vault's address.
                && new Path(existing.getSd().getLocation())
                        .toUri()
                        .getPath()
                        .equals(new Path(table.location()).toUri().getPath())
                && existing.getSd().getCols().stream()
                        .map(column -> column.getName() + " " + column.getType())
                        .toList()
                        .equals(table.columns().stream()
                                .map(column -> column.name() + " " + column.type())
                                .toList());
    }

    private static StorageDescriptor storage(HiveTable table, String location) {
        StorageDescriptor storage = new StorageDescriptor();
        table.columns().forEach(column -> storage.addToCols(schemaOf(column)));
        storage.setLocation(location);
        storage.setInputFormat(ORC + "OrcInputFormat");
        storage.setOutputFormat(ORC + "OrcOutputFormat");
        storage.setSerdeInfo(new SerDeInfo(null, ORC + "OrcSerde", Map.of("serialization.format", "1")));
        storage.setNumBuckets(-1);
        storage.setBucketCols(List.of());
        storage.setSortCols(List.of());
        storage.setParameters(Map.of());
        return storage;
    }

    private static FieldSchema schemaOf(HiveTable.Field field) {
        return new FieldSchema(field.name(), field.type(), field.comment());
    }
}
