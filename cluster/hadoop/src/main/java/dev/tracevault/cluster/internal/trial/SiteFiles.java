package dev.tracevault.cluster.internal.trial;

import dev.tracevault.cluster.internal.Installation;
import dev.tracevault.cluster.internal.trial.ClusterLayout.Port;
import dev.tracevault.cluster.spi.ClusterOptions.Role;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Generates a layout's Hadoop and Spark settings, and writes them as the usual configuration files. */
final class SiteFiles {
    /**
     * Each NodeManager passes its own class path to its containers in this variable, because machines may have
     * tracevault in different folders.
     */
    static final String CLASS_PATH_VARIABLE = "TRACEVAULT_CLASSPATH";

    private static final String SPARK_FILE = "spark-defaults.conf";

    /** A setting goes to the file of the first prefix that matches its name. */
    private static final List<Map.Entry<String, String>> FILES = List.of(
            Map.entry("spark.", SPARK_FILE),
            Map.entry("dfs.", "hdfs-site.xml"),
            Map.entry("mapreduce.", "mapred-site.xml"),
            Map.entry("yarn.app.mapreduce.", "mapred-site.xml"),
            Map.entry("yarn.scheduler.capacity.", "capacity-scheduler.xml"),
            Map.entry("yarn.", "yarn-site.xml"),
            Map.entry("", "core-site.xml"));

    private final ClusterLayout layout;
    private final Map<String, String> settings = new TreeMap<>();

    SiteFiles(ClusterLayout layout) {
        this.layout = layout;
        addHdfs();
        addYarn();
        addMapReduce();
        addSpark();
        settings.putAll(layout.settings());
    }

    Configuration configuration() {
        Configuration configuration = new Configuration();
        settings.forEach(configuration::set);
        return configuration;
    }

    void write(Path folder) throws IOException {
        Files.createDirectories(folder);
        Map<String, List<String>> namesByFile =
                settings.keySet().stream().collect(Collectors.groupingBy(SiteFiles::fileOf));
        for (Map.Entry<String, List<String>> file : namesByFile.entrySet()) {
            try (OutputStream out = Files.newOutputStream(folder.resolve(file.getKey()))) {
                if (file.getKey().equals(SPARK_FILE)) {
                    Properties properties = new Properties();
                    file.getValue().forEach(name -> properties.setProperty(name, settings.get(name)));
                    properties.store(out, "Rewritten by 'tracevault cluster up'");
                } else {
                    Configuration site = new Configuration(false);
                    file.getValue().forEach(name -> site.set(name, settings.get(name)));
                    site.writeXml(out);
                }
            }
        }
    }

    private static String fileOf(String name) {
        return FILES.stream()
                .filter(file -> name.startsWith(file.getKey()))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    private void addHdfs() {
        set("fs.defaultFS", "hdfs://" + layout.endpoint(Port.HDFS));
        set("dfs.namenode.http-address", layout.endpoint(Port.HDFS_WEB));
        set("dfs.datanode.hostname", layout.address());
        onAnyPort("dfs.datanode.address", "dfs.datanode.ipc.address", "dfs.datanode.http.address");
        set("dfs.replication", isSingle() ? Math.min(3, layout.dataNodes()) : 3);
        set("dfs.namenode.fs-limits.min-block-size", 512);
        set("dfs.namenode.datanode.registration.ip-hostname-check", false);
        set("dfs.namenode.safemode.extension", 0);
        // A small cluster has no spare node to take a lost one's place in a write.
        set("dfs.client.block.write.replace-datanode-on-failure.best-effort", true);
        // Treat a silent DataNode as dead after 90 seconds instead of ten minutes.
        set("dfs.namenode.heartbeat.recheck-interval", 30_000);
    }

    private void addYarn() {
        set("yarn.resourcemanager.hostname", layout.master());
        set("yarn.resourcemanager.address", layout.endpoint(Port.YARN));
        set("yarn.resourcemanager.webapp.address", layout.endpoint(Port.YARN_WEB));
        set("yarn.resourcemanager.scheduler.address", layout.endpoint(Port.YARN_SCHEDULER));
        set("yarn.resourcemanager.resource-tracker.address", layout.endpoint(Port.YARN_TRACKER));
        set("yarn.resourcemanager.admin.address", layout.endpoint(Port.YARN_ADMIN));
        // Otherwise a command waits for a stopped cluster for a quarter of an hour.
        set("yarn.resourcemanager.connect.max-wait.ms", 20_000);
        set("yarn.resourcemanager.connect.retry-interval.ms", 1000);
        set("ipc.client.connect.max.retries", 2);
        // Otherwise a web page that the user opens could run programs here.
        set("yarn.webapp.enable-rest-app-submissions", false);
        set("yarn.nm.liveness-monitor.expiry-interval-ms", 90_000);
        set("yarn.nodemanager.hostname", layout.address());
        onAnyPort("yarn.nodemanager.address", "yarn.nodemanager.localizer.address", "yarn.nodemanager.webapp.address");
        set("yarn.nodemanager.resource.memory-mb", nodeMemoryMegabytes());
        set(
                "yarn.nodemanager.resource.cpu-vcores",
                Math.max(2, Runtime.getRuntime().availableProcessors()));
        set("yarn.nodemanager.vmem-check-enabled", false);
        set("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
        set(
                "yarn.nodemanager.env-whitelist",
                "JAVA_HOME,HADOOP_CONF_DIR,SPARK_LOCAL_IP,PATH,LANG,LC_ALL,TZ,AWS_EC2_METADATA_DISABLED,"
                        + CLASS_PATH_VARIABLE);
        set("yarn.application.classpath", "$HADOOP_CONF_DIR");
        set("yarn.scheduler.minimum-allocation-mb", 128);
        set("yarn.scheduler.maximum-allocation-mb", 1 << 20);
        set("yarn.scheduler.maximum-allocation-vcores", 1024);
        set("yarn.scheduler.capacity.root.queues", "default");
        set("yarn.scheduler.capacity.root.default.capacity", 100);
        // Keep most memory for tasks, or application masters could fill the cluster and all wait. YARN starts the first
        // application regardless.
        set("yarn.scheduler.capacity.maximum-am-resource-percent", 0.3);
        set("yarn.scheduler.capacity.node-locality-delay", 1);
    }

    private void addMapReduce() {
        String options = String.join(" ", Installation.javaOptions());
        set("mapreduce.framework.name", "yarn");
        set("mapreduce.application.classpath", "$HADOOP_CONF_DIR,$" + CLASS_PATH_VARIABLE);
        set("mapreduce.shuffle.port", 0);
        set("yarn.nodemanager.aux-services", "mapreduce_shuffle");
        set("yarn.app.mapreduce.am.resource.mb", 896);
        set("yarn.app.mapreduce.am.command-opts", "-Xmx512m");
        set("yarn.app.mapreduce.am.admin-command-opts", options);
        set(Installation.IS_SHARED, isSingle());
        set("mapreduce.client.completion.pollinterval", 1000);
        for (String task : List.of("map", "reduce")) {
            set("mapreduce." + task + ".memory.mb", 896);
            set("mapreduce." + task + ".java.opts", "-Xmx512m");
            set("mapreduce.admin." + task + ".child.java.opts", options);
        }
    }

    private void addSpark() {
        set("spark.driver.host", layout.address());
        set("spark.executor.instances", 2);
        set("spark.executor.cores", 1);
        set("spark.executor.memory", isSingle() ? "512m" : "1g");
        set("spark.yarn.am.memory", "512m");
        set("spark." + Installation.IS_SHARED, isSingle());
    }

    /**
     * A single-machine cluster has room for an application master and three tasks. With several machines, each gives
     * half of its memory.
     */
    private long nodeMemoryMegabytes() {
        long machineBytes = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
                .getTotalMemorySize();
        long total = isSingle() ? 4096 : (machineBytes / 2) >> 20;
        return Math.max(2048, total / Math.max(1, layout.nodeManagers()));
    }

    private boolean isSingle() {
        return layout.role() == Role.SINGLE;
    }

    private void onAnyPort(String... names) {
        Stream.of(names).forEach(name -> set(name, layout.address() + ":0"));
    }

    private void set(String name, Object value) {
        settings.put(name, value.toString());
    }
}
