package dev.tracevault.cluster.spark.sql;

import dev.tracevault.query.internal.GeoDatabases;
import java.util.Map;
import org.apache.spark.sql.classic.SparkSession;

/** Makes a Spark session that has our SQL functions, reads SQL as DuckDB does where it can, and sees only the vault. */
final class SqlSessions {
    private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

    private static final Map<String, String> SETTINGS = Map.of(
            "spark.sql.catalog." + VaultCatalog.NAME,
            VaultCatalog.class.getName(),
            "spark.sql.defaultCatalog",
            VaultCatalog.NAME,
            "spark.sql.ansi.enabled",
            "true",
            "spark.sql.ansi.doubleQuotedIdentifiers",
            "true",
            "spark.sql.caseSensitive",
            "false",
            "spark.sql.parser.escapedStringLiterals",
            "false",
            "spark.sql.datetime.java8API.enabled",
            "true",
            "spark.sql.timestampType",
            "TIMESTAMP_LTZ",
            // Spark would otherwise substitute ${env:NAME}, even inside quotes.
            "spark.sql.variable.substitute",
            "false",
            "spark.sql.runSQLOnFiles",
            "false");

    private SqlSessions() {}

    static SparkSession open(org.apache.spark.sql.SparkSession shared, GeoDatabases.Copy geo) {
        SparkSession session = (SparkSession) shared.newSession();
        SETTINGS.forEach(session.conf()::set);
        if (session.sparkContext().isLocal()
                && !session.sparkContext().getConf().contains(SHUFFLE_PARTITIONS)) {
            // The default of 200 partitions suits a cluster. It is slow locally, as every task opens an encrypted
            // stream for each partition.
            session.conf().set(SHUFFLE_PARTITIONS, 4L * session.sparkContext().defaultParallelism());
        }
        SparkFunction.registerAll(session, geo);
        SparkMacros.registerAll(session);
        return session;
    }
}
