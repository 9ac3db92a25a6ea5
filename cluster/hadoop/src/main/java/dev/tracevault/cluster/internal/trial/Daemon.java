package dev.tracevault.cluster.internal.trial;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.cluster.internal.Installation;
import dev.tracevault.cluster.spi.ClusterOptions.Role;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.TracevaultException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One of Hadoop's servers as a process. Its data is in {@code home}, with {@code NAME.pid} and {@code NAME.log} beside it. */
record Daemon(Kind kind, Path home) {
    enum Kind {
        NAMENODE("org.apache.hadoop.hdfs.server.namenode.NameNode"),
        DATANODE("org.apache.hadoop.hdfs.server.datanode.DataNode"),
        RESOURCEMANAGER("org.apache.hadoop.yarn.server.resourcemanager.ResourceManager"),
        NODEMANAGER("org.apache.hadoop.yarn.server.nodemanager.NodeManager");

        private final String mainClass;

        Kind(String mainClass) {
            this.mainClass = mainClass;
        }
    }

    /** Returns the layout's daemons in the order in which they start. */
    static List<Daemon> of(ClusterLayout layout, Path folder) {
        List<Daemon> daemons = new ArrayList<>();
        if (layout.role() != Role.WORKER) {
            daemons.add(new Daemon(Kind.NAMENODE, folder.resolve("namenode")));
            daemons.add(new Daemon(Kind.RESOURCEMANAGER, folder.resolve("resourcemanager")));
        }
        for (int number = 1; number <= layout.dataNodes(); number++) {
            daemons.add(new Daemon(Kind.DATANODE, folder.resolve("datanode-" + number)));
        }
        for (int number = 1; number <= layout.nodeManagers(); number++) {
            daemons.add(new Daemon(Kind.NODEMANAGER, folder.resolve("nodemanager-" + number)));
        }
        return daemons;
    }

    String name() {
        return String.valueOf(home.getFileName());
    }

    Path log() {
        return home.resolveSibling(name() + ".log");
    }

    /** A process id is reused, so the process must also have this daemon's folder in its command line. */
    Optional<ProcessHandle> process() {
        return DurableFiles.readIfPresent(pidFile())
                .map(content -> new String(content, UTF_8).strip())
                .filter(pid -> pid.matches("\\d{1,18}"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .filter(process -> process.info().commandLine().orElse("").contains(" " + homeOption() + " "));
    }

    Process start(Path settings, String address) throws IOException, InterruptedException {
        Files.createDirectories(home);
        Files.write(log(), new byte[0]);
        if (kind == Kind.NAMENODE
                && !Files.exists(home.resolve("dfs/name/current"))
                && launch(settings, address, "-format", "-nonInteractive").waitFor() != 0) {
            throw failure();
        }
        Process process = launch(settings, address);
        Files.writeString(pidFile(), process.pid() + "\n");
        return process;
    }

    void deletePidFile() {
        DurableFiles.delete(pidFile());
    }

    TracevaultException failure() throws IOException {
        String cause = Files.readAllLines(log(), ISO_8859_1).stream()
                .filter(line -> line.matches("(Caused by: |Exception in thread \\S+ )?[\\w.$]+(Exception|Error)\\b.*"))
                .reduce((earlier, later) -> later)
                .map(line -> "\n" + line)
                .orElse("");
        return new TracevaultException(name() + " stopped as it started; see " + log() + cause);
    }

    private Process launch(Path settings, String address, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                detachCommand(),
                Installation.javaHome().resolve("bin/java").toString(),
                homeOption(),
                "-Dyarn.log.dir=" + home,
                "-Djava.io.tmpdir=" + home,
                "-D" + ShuffleChannel.ADDRESS_PROPERTY + "=" + address,
                "-Djava.net.preferIPv4Stack=true",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSX",
                "-Xmx1g",
                // The daemons are mostly idle, and often share a few cores with the jobs.
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=" + (kind == Kind.DATANODE ? 4 : 1)));
        command.addAll(Installation.javaOptions());
        command.addAll(List.of("-cp", settings + File.pathSeparator + Installation.classPath(), kind.mainClass));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()));
        // Any job can read a daemon's environment, and the user's may hold a passphrase or credentials.
        builder.environment()
                .keySet()
                .retainAll(Set.of("PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "AWS_EC2_METADATA_DISABLED"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        Installation.javaHome().toString(),
                        "HADOOP_CONF_DIR",
                        settings.toString(),
                        "SPARK_LOCAL_IP",
                        address,
                        SiteFiles.CLASS_PATH_VARIABLE,
                        Installation.classPath()));
        return builder.start();
    }

    /**
     * Both setsid and nohup keep the process id. Only setsid also protects the daemon from the terminal's Ctrl-C, but
     * macOS lacks it.
     */
    private static String detachCommand() {
        return Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(program -> Files.isExecutable(Path.of(program)))
                .findFirst()
                .orElse("nohup");
    }

    /** By default, Hadoop puts all of a daemon's data under hadoop.tmp.dir. */
    private String homeOption() {
        return "-Dhadoop.tmp.dir=" + home;
    }

    private Path pidFile() {
        return home.resolveSibling(name() + ".pid");
    }
}
