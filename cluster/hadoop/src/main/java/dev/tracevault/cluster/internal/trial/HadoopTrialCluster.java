package dev.tracevault.cluster.internal.trial;

import dev.tracevault.cluster.internal.trial.ClusterLayout.Port;
import dev.tracevault.cluster.spi.ClusterOptions;
import dev.tracevault.cluster.spi.ClusterOptions.Role;
import dev.tracevault.cluster.spi.TrialCluster;
import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;
import org.jspecify.annotations.Nullable;

/** Runs Hadoop's own daemons from this installation's jars. */
public final class HadoopTrialCluster implements TrialCluster {
    private static final String LAYOUT_FILE = "cluster.properties";
    private static final String SETTINGS = "conf";
    private static final String LOCK = "cluster.lock";
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(20);

    @Override
    public void up(Path given, ClusterOptions options, Consumer<String> notices) throws IOException {
        Path folder = prepareFolder(given);
        try (FileChannel lock = openLock(folder)) {
            lock.lock();
            Optional<ClusterLayout> before = ClusterLayout.read(folder.resolve(LAYOUT_FILE));
            ClusterLayout layout = ClusterLayout.of(before, options);
            boolean isRunning = before.isPresent()
                    && Daemon.of(before.get(), folder).stream()
                            .anyMatch(daemon -> daemon.process().isPresent());
            if (isRunning && !before.equals(Optional.of(layout))) {
                throw new TracevaultException("the cluster in " + folder
                        + " is running with other options; stop it with 'cluster down' first");
            }
            SiteFiles site = new SiteFiles(layout);
            MasterClient master = new MasterClient(site.configuration());
            if (!isRunning) {
                layout.checkCanListen();
                if (layout.role() == Role.WORKER && master.dataNodes().isEmpty()) {
                    throw new TracevaultException("no master answers at " + layout.endpoint(Port.HDFS)
                            + "; start it first, and check --join and --port");
                }
                layout.write(folder.resolve(LAYOUT_FILE));
                site.write(folder.resolve(SETTINGS));
            }
            if (layout.role() != Role.SINGLE) {
                notices.accept("There is no Kerberos: whoever can reach " + layout.address()
                        + " can read HDFS and run programs as you.");
            }
            List<Daemon> stopped = Daemon.of(layout, folder).stream()
                    .filter(daemon -> daemon.process().isEmpty())
                    .toList();
            if (!stopped.isEmpty()) {
                notices.accept(
                        stopped.stream().map(Daemon::name).collect(Collectors.joining(", ", "Starting ", "...")));
            }
            new Startup(layout, master).run(stopped, folder.resolve(SETTINGS));
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    @Override
    public List<DaemonState> daemons(Path folder) throws IOException {
        return Daemon.of(layout(folder), folder.toRealPath()).stream()
                .map(daemon -> new DaemonState(
                        daemon.name(),
                        daemon.process().stream().mapToLong(ProcessHandle::pid).findFirst(),
                        daemon.log()))
                .toList();
    }

    @Override
    public List<ServiceState> services(Path folder) throws IOException {
        ClusterLayout layout = layout(folder);
        MasterClient master = new MasterClient(new SiteFiles(layout).configuration());
        return List.of(
                new ServiceState(
                        "HDFS",
                        "hdfs://" + layout.endpoint(Port.HDFS),
                        "DataNode",
                        count(master.dataNodes()),
                        "http://" + layout.endpoint(Port.HDFS_WEB)),
                new ServiceState(
                        "YARN",
                        layout.endpoint(Port.YARN),
                        "NodeManager",
                        count(master.nodeManagers()),
                        "http://" + layout.endpoint(Port.YARN_WEB)));
    }

    @Override
    public int down(Path folder) throws IOException {
        List<Daemon> daemons = Daemon.of(layout(folder), folder.toRealPath());
        try (FileChannel lock = openLock(folder)) {
            lock.lock();
            List<ProcessHandle> running = daemons.stream()
                    .flatMap(daemon -> daemon.process().stream())
                    .toList();
            // A NodeManager's children are its containers.
            List<ProcessHandle> all = running.stream()
                    .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
                    .toList();
            all.forEach(ProcessHandle::destroy);
            awaitEnd(all);
            all.forEach(ProcessHandle::destroyForcibly);
            awaitEnd(all);
            for (Daemon daemon : daemons) {
                if (daemon.process().isPresent()) {
                    throw new TracevaultException("cannot stop " + daemon.name() + "; did another user start it?");
                }
                daemon.deletePidFile();
            }
            return running.size();
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    @Override
    public Map<String, String> environment(Path folder) throws IOException {
        String settings = folder.resolve(SETTINGS).toString();
        return new TreeMap<>(Map.of(
                "TRACEVAULT_CLUSTER",
                folder.toString(),
                "HADOOP_CONF_DIR",
                settings,
                "SPARK_CONF_DIR",
                settings,
                "SPARK_LOCAL_IP",
                layout(folder).address()));
    }

    @Override
    public int fileShell(@Nullable Path folder, List<String> arguments) throws IOException {
        Configuration settings = folder == null
                ? new Configuration(HadoopSettings.get())
                : new SiteFiles(layout(folder)).configuration();
        try {
            return ToolRunner.run(new FsShell(settings), arguments.toArray(String[]::new));
        } catch (Exception e) {
            throw new TracevaultException("the file shell failed: " + e.getMessage(), e);
        }
    }

    /** Creates the folder if necessary, and refuses one that holds files but no cluster. */
    private static Path prepareFolder(Path folder) throws IOException {
        checkName(folder);
        DurableFiles.createFolders(List.of(folder), DurableFiles.PRIVATE_FOLDER);
        try (Stream<Path> entries = Files.list(folder)) {
            if (entries.findAny().isPresent() && !Files.exists(folder.resolve(LOCK))) {
                throw new TracevaultException(folder + " holds other files; give --dir a new or empty folder");
            }
        }
        checkName(folder.toRealPath());
        return folder.toRealPath();
    }

    /** Hadoop puts the name, unquoted, into URIs, lists and shell scripts. */
    private static void checkName(Path folder) {
        if (!folder.toString().matches("[\\w/.@+-]+")) {
            throw new TracevaultException("Hadoop cannot run in " + folder
                    + "; give --dir a path of only ASCII letters, digits and / . _ - + @");
        }
    }

    private static FileChannel openLock(Path folder) throws IOException {
        return FileChannel.open(folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    private static ClusterLayout layout(Path folder) throws IOException {
        return ClusterLayout.read(folder.resolve(LAYOUT_FILE))
                .orElseThrow(() ->
                        new TracevaultException("there is no cluster in " + folder + "; make one with 'cluster up'"));
    }

    /** A zombie process still counts as alive, so wait for the command line to disappear instead. */
    private static void awaitEnd(List<ProcessHandle> processes) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIME_TO_STOP);
        while (Instant.now().isBefore(deadline)
                && processes.stream()
                        .anyMatch(process -> process.info().commandLine().isPresent())) {
            Thread.sleep(100);
        }
    }

    private static OptionalInt count(Optional<List<String>> nodes) {
        return nodes.stream().mapToInt(List::size).findFirst();
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }
}
