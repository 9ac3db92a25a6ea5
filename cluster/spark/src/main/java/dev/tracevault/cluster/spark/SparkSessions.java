package dev.tracevault.cluster.spark;

import dev.tracevault.cluster.internal.Installation;
import dev.tracevault.cluster.internal.StagedLibraries;
import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark so that keys and decrypted values are encrypted wherever Spark sends or spills them. */
public final class SparkSessions {
    /** Users cannot change these settings. A {@code spark.*} system property overrides any of our other defaults. */
    private static final Map<String, String> REQUIRED = Map.of(
            "spark.authenticate", "true",
            "spark.network.crypto.enabled", "true",
            "spark.network.crypto.saslFallback", "false",
            "spark.network.crypto.authEngineVersion", "2",
            "spark.network.crypto.cipher", "AES/GCM/NoPadding",
            "spark.io.encryption.enabled", "true",
            "spark.io.encryption.keySizeBits", "256",
            // The event log and the web UI would show queries, which may quote addresses.
            "spark.eventLog.enabled", "false",
            "spark.ui.enabled", "false",
            "spark.sql.session.timeZone", "UTC");

    private static final Map<String, String> DEFAULTS = Map.of(
            "spark.app.name", "tracevault",
            "spark.sql.datetime.java8API.enabled", "true",
            "spark.ui.showConsoleProgress", "false");

    private SparkSessions() {}

    /**
     * Returns the process's one session, which the caller must stop.
     *
     * @param master null to use the master that {@code spark-submit} was given, or else {@code local[*]}
     */
    public static SparkSession start(@Nullable String master) {
        SparkConf settings = new SparkConf();
        addSiteDefaults(settings);
        if (master != null) {
            settings.setMaster(master);
        }
        settings.setIfMissing("spark.master", "local[*]");
        DEFAULTS.forEach(settings::setIfMissing);
        REQUIRED.forEach(settings::set);
        if (settings.get("spark.master").startsWith("local")) {
            settings.setIfMissing("spark.driver.host", "127.0.0.1");
        } else {
            checkCluster(settings);
            shipLibraries(settings);
            keepFailuresOutOfLogs(settings);
            forbidDumps(settings);
        }
        addHadoopSettings(settings);
        try {
            return SparkSession.builder().config(settings).getOrCreate();
        } catch (Exception e) {
            // Spark throws checked exceptions that it does not declare.
            throw new TracevaultException(
                    "cannot start Spark on " + settings.get("spark.master") + ": " + e.getMessage(), e);
        }
    }

    /**
     * Returns the TracevaultException that ended a job, if there is one, and otherwise one with the first line of
     * Spark's message.
     */
    public static TracevaultException explain(Exception failure) {
        return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(TracevaultException.class::isInstance)
                .map(TracevaultException.class::cast)
                .findFirst()
                .orElseGet(() -> new TracevaultException(
                        "the Spark job failed: "
                                + String.valueOf(failure.getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse(""),
                        failure));
    }

    /** A cluster's own Spark settings are in SPARK_CONF_DIR; the trial cluster keeps them beside Hadoop's. */
    private static void addSiteDefaults(SparkConf settings) {
        for (String variable : List.of("SPARK_CONF_DIR", "HADOOP_CONF_DIR")) {
            Optional.ofNullable(System.getenv(variable))
                    .map(folder -> Path.of(folder, "spark-defaults.conf"))
                    .filter(Files::exists)
                    .ifPresent(file -> read(file)
                            .forEach((name, value) -> settings.setIfMissing(
                                    name.toString(), value.toString().strip())));
        }
    }

    private static Properties read(Path file) {
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            Properties properties = new Properties();
            properties.load(lines);
            return properties;
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    /** Refuses settings with which Spark would retry for many minutes or run without encryption. */
    private static void checkCluster(SparkConf settings) {
        if (settings.get("spark.submit.deployMode", "client").equals("cluster")) {
            throw new TracevaultException(
                    "use --deploy-mode client: in cluster mode, Spark connects before encryption can be turned on");
        }
        String master = settings.get("spark.master");
        if (master.equals("yarn")) {
            Configuration hadoop = HadoopSettings.get();
            if (hadoop.get("yarn.resourcemanager.address", "0.0.0.0:").startsWith("0.0.0.0:")
                    && !hadoop.getBoolean("yarn.resourcemanager.ha.enabled", false)) {
                throw new TracevaultException(
                        "--master yarn needs HADOOP_CONF_DIR to name the folder with your cluster's"
                                + " yarn-site.xml; for the trial cluster, 'tracevault cluster env' prints it");
            }
        } else if (master.startsWith("spark://") && !settings.contains("spark.authenticate.secret")) {
            throw new TracevaultException(master + " needs the cluster's secret, since keys travel to its executors;"
                    + " set spark.authenticate.secret in the spark-defaults.conf of SPARK_CONF_DIR");
        }
    }

    /** Under spark-submit, Spark has its own jars and ships ours. Otherwise executors get this process's class path. */
    private static void shipLibraries(SparkConf settings) {
        if (Boolean.getBoolean("SPARK_SUBMIT")) {
            return;
        }
        boolean isShared = settings.getBoolean("spark." + Installation.IS_SHARED, false);
        String master = settings.get("spark.master");
        if (master.equals("yarn")) {
            // A cluster's own archive or list of jars has only Spark's, so replace it with ours.
            settings.remove("spark.yarn.archive");
            settings.set(
                    "spark.yarn.jars",
                    commas(
                            isShared
                                    ? Installation.compactClassPath().stream()
                                            .map(SparkSessions::onEveryNode)
                                            .toList()
                                    : StagedLibraries.stage(Installation.jarsExcept(), HadoopSettings.get())));
        } else if (isShared) {
            settings.setIfMissing("spark.executor.extraClassPath", Installation.classPath());
        } else {
            settings.set(
                    "spark.jars",
                    commas(Installation.jarsExcept("spark-", "scala-", "hadoop-client-", "netty-", "rocksdb").stream()
                            .map(Path::toUri)
                            .toList()));
        }
    }

    /**
     * A task's exception may quote a protected value, and executors' logs are not encrypted. The driver still receives
     * the exception.
     */
    private static void keepFailuresOutOfLogs(SparkConf settings) {
        if (settings.get("spark.master").equals("yarn") && !Boolean.getBoolean("SPARK_SUBMIT")) {
            String option = "spark.executor.defaultJavaOptions";
            settings.set(
                    option,
                    settings.get(option, "") + " -Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider"
                            + " -Dorg.slf4j.simpleLogger.log.org.apache.spark.executor.Executor=off");
        }
    }

    private static void forbidDumps(SparkConf settings) {
        for (String option : List.of("spark.executor.extraJavaOptions", "spark.yarn.am.extraJavaOptions")) {
            settings.set(option, Installation.withoutDumps(settings.get(option, "")));
        }
    }

    private static String onEveryNode(String path) {
        return "local:" + Path.of(path).toUri().getRawPath();
    }

    private static String commas(List<?> items) {
        return items.stream().map(Object::toString).collect(Collectors.joining(","));
    }

    /**
     * Copies Hadoop's site settings into Spark's. Spark looks for Hadoop's files on the class path, where only its own
     * scripts put them.
     */
    private static void addHadoopSettings(SparkConf settings) {
        Configuration hadoop = HadoopSettings.get();
        for (Map.Entry<String, String> property : hadoop) {
            String[] sources = hadoop.getPropertySources(property.getKey());
            if (sources != null && !sources[sources.length - 1].endsWith("-default.xml")) {
                settings.setIfMissing("spark.hadoop." + property.getKey(), property.getValue());
            }
        }
    }
}
