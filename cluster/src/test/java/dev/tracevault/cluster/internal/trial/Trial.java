package dev.tracevault.cluster.internal.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.Main;
import dev.tracevault.cluster.internal.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A trial cluster for tests, and the product as separate processes that are pointed at it. Commands run in the given
 * folder, with {@code vault} and {@code keystore} there as their defaults. Call {@link #close} to stop the cluster.
 */
public final class Trial implements AutoCloseable {
    public record Outcome(int status, String out, String err) {
        public Outcome expect(int expected) {
            assertThat(status).as("exit status, after:%n%s", err).isEqualTo(expected);
            return this;
        }

        /** The lines of a TSV result, without its header. */
        public List<String> rows() {
            return expect(0).out.lines().skip(1).toList();
        }
    }

    public record Running(Process process, Path out, Path err) {
        public Outcome finish() throws IOException, InterruptedException {
            if (!process.waitFor(10, TimeUnit.MINUTES)) {
                process.destroyForcibly();
                throw new AssertionError("the command hangs, after:\n" + Files.readString(err));
            }
            return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        }
    }

    private static final Pattern EXPORT = Pattern.compile("export (\\w+)='(.*)'");

    private final Path folder;
    private final Map<String, String> environment = new HashMap<>();

    /** Does not start a cluster. */
    public Trial(Path folder) {
        this.folder = folder;
        environment.put("TRACEVAULT_VAULT", folder.resolve("vault").toString());
        environment.put("TRACEVAULT_KEYSTORE", folder.resolve("keystore").toString());
        environment.put("TRACEVAULT_CLUSTER", stateFolder().toString());
    }

    /** Takes the options of {@code cluster up}, such as {@code --datanodes=2}, {@code --block-size=64k} or {@code -Dspark.speculation=true}. */
    public static Trial up(Path folder, String... options) throws IOException, InterruptedException {
        Trial trial = new Trial(folder);
        trial.run(Stream.concat(Stream.of("cluster", "up"), Stream.of(options)).toArray(String[]::new))
                .expect(0);
        EXPORT.matcher(trial.run("cluster", "env").expect(0).out())
                .results()
                .forEach(export -> trial.environment.put(export.group(1), export.group(2)));
        return trial;
    }

    /** The variables that later commands get, in addition to this process's own. Tests may change the map. */
    public Map<String, String> environment() {
        return environment;
    }

    public Path stateFolder() {
        return folder.resolve("cluster");
    }

    /** For using HDFS or submitting a job from the test's own process. */
    public org.apache.hadoop.conf.Configuration configuration() throws IOException {
        return new SiteFiles(layout()).configuration();
    }

    /** The URI of an absolute path in HDFS. */
    public String hdfs(String path) throws IOException {
        return "hdfs://" + layout().endpoint(ClusterLayout.Port.HDFS) + path;
    }

    public Outcome run(String... arguments) throws IOException, InterruptedException {
        return start(List.of(), arguments).finish();
    }

    /** Takes options for Java, such as {@code -Dspark.speculation=true}. */
    public Running start(List<String> javaOptions, String... arguments) throws IOException {
        return startJava(List.of(), javaOptions, Main.class.getName(), arguments);
    }

    /** Runs any main class. The wrapper, which may be empty, is a command that runs the rest. */
    public Running startJava(List<String> wrapper, List<String> javaOptions, String mainClass, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(
                Installation.javaHome().resolve("bin/java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                Installation.classPath()));
        command.addAll(Installation.javaOptions());
        command.addAll(javaOptions);
        command.add(mainClass);
        command.addAll(List.of(arguments));
        Path out = Files.createTempFile(folder, "out", ".txt");
        Path err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeAll(Set.of("HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_CONF_DIR"));
        builder.environment().putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        return new Running(process, out, err);
    }

    /** Such as {@code namenode}, {@code datanode-1} or {@code nodemanager-2}. */
    public ProcessHandle daemon(String name) throws IOException {
        String pid = Files.readString(stateFolder().resolve(name + ".pid")).strip();
        return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
    }

    /** The JVMs of the Spark executors that are running now. */
    public List<ProcessHandle> executors() throws IOException {
        return Daemon.of(layout(), stateFolder().toRealPath()).stream()
                .flatMap(daemon -> daemon.process().stream())
                .flatMap(ProcessHandle::descendants)
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .filter(process -> commandLine(process).contains("CoarseGrainedExecutorBackend"))
                .toList();
    }

    @Override
    public void close() throws IOException {
        new HadoopTrialCluster().down(stateFolder());
    }

    /** Reads /proc, because ProcessHandle returns only the first 4 KB of a command line. */
    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(process.pid()), "cmdline"));
        } catch (IOException e) {
            return "";
        }
    }

    private ClusterLayout layout() throws IOException {
        return ClusterLayout.read(stateFolder().resolve("cluster.properties")).orElseThrow();
    }
}
