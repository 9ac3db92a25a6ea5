package dev.tracevault.cluster.spark.sql;

import dev.tracevault.cluster.spark.SparkSessions;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.EngineProvider;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.vault.Vault;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark for an engine. Closing the engine stops Spark, unless Spark was already running. */
public final class SparkEngineProvider implements EngineProvider {
    @Override
    public Engine open(Vault vault, GeoDatabases geo, @Nullable String master) {
        try (geo) {
            GeoDatabases.Copy geoCopy = geo.copy();
            boolean wasRunning = SparkSession.getDefaultSession().isDefined();
            SparkSession spark = SparkSessions.start(master);
            return new SparkEngine(vault, SqlSessions.open(spark, geoCopy), wasRunning ? () -> {} : spark::stop);
        }
    }
}
