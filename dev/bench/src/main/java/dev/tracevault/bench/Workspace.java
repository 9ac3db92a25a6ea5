package dev.tracevault.bench;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A scratch folder and the processes that run in it. It has its own keystore, and is removed afterwards. */
final class Workspace implements AutoCloseable {
    static final int SOME_INPUT_SKIPPED = 3;

    private static final String JAVA_OPTIONS = "TRACEVAULT_JAVA_OPTS";

    private final Path root;
    private final List<Process> servers = new ArrayList<>();

    private Workspace(Path root) {
        this.root = root;
    }

    static Workspace under(Path parent) throws IOException {
        Workspace workspace = new Workspace(
                Files.createTempDirectory(parent, "tracevault-bench").toAbsolutePath());
        Files.createDirectory(workspace.runFolder());
        return workspace;
    }

    static List<String> tracevault(String... arguments) {
        String launcher =
                Path.of(System.getProperty("tracevault.root"), "tracevault").toString();
        return Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList();
    }

    static List<String> onVault(Path vault, List<String> command) {
        return Stream.concat(command.stream(), Stream.of("--vault", vault.toString()))
                .toList();
    }

    /** Copies the start of an input, for a peer that is too slow for all of it. */
    Path startOf(Path input, long bytes) throws IOException {
        Path start = file("start");
        try (FileChannel from = FileChannel.open(input);
                FileChannel to = FileChannel.open(start, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            to.transferFrom(from, 0, bytes);
        }
        return start;
    }

    /** The path for a file that is kept from one run to the next. */
    Path file(String name) {
        return root.resolve(name);
    }

    Measurement measure(Contender contender) throws IOException, InterruptedException {
        delete(runFolder());
        Files.createDirectory(runFolder());
        contender.preparation().run();
        Optional<Path> gnuTime = Programs.gnuTime();
        List<String> command = new ArrayList<>(contender.command());
        command.set(0, Programs.find(command.get(0)).orElseThrow().toString());
        gnuTime.ifPresent(time -> command.addAll(
                0,
                List.of(
                        time.toString(),
                        "-q",
                        "-f",
                        "%U %S %M",
                        "-o",
                        file("usage").toString())));

        long startNanos = System.nanoTime();
        run(command, contender.goodStatuses());
        double seconds = (System.nanoTime() - startNanos) / 1e9;

        contender.check().run();
        if (gnuTime.isEmpty()) {
            return new Measurement(seconds, Double.NaN, Double.NaN);
        }
        double[] usage = Stream.of(Files.readString(file("usage")).strip().split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new Measurement(seconds, usage[0] + usage[1], usage[2] * 1024);
    }

    /** Runs a command, untimed, in the folder of the last run. */
    String output(List<String> command) throws IOException, InterruptedException {
        run(command, Set.of(0));
        return Files.readString(lastOutput());
    }

    Path lastOutput() {
        return file("stdout");
    }

    /** The one number that a query on the last run's vault returns. */
    long count(String sql) throws IOException, InterruptedException {
        return count(runFolder().resolve("vault"), sql);
    }

    long count(Path vault, String sql) throws IOException, InterruptedException {
        return Long.parseLong(output(onVault(vault, tracevault("sql", "--format", "tsv", sql)))
                .lines()
                .toList()
                .get(1));
    }

    /** Starts a server, and returns once it is listening or has exited. */
    Process startServer(List<String> command) throws IOException, InterruptedException {
        return startServer(command, file("stderr"));
    }

    Process startServer(List<String> command, Path log) throws IOException, InterruptedException {
        Process server = start(command, log);
        servers.add(server);
        while (!Files.readString(log).contains("listening") && server.isAlive()) {
            Thread.sleep(100);
        }
        return server;
    }

    private Process start(List<String> command, Path log) throws IOException {
        ProcessBuilder process = new ProcessBuilder(command)
                .directory(runFolder().toFile())
                .redirectOutput(lastOutput().toFile())
                .redirectError(log.toFile());
        Map<String, String> environment = process.environment();
        environment.remove("TRACEVAULT_TOKEN");
        environment.put("TRACEVAULT_VAULT", "vault");
        environment.put("TRACEVAULT_KEYSTORE", file("keystore").toString());
        environment.put(JAVA_OPTIONS, "-Xmx1g " + environment.getOrDefault(JAVA_OPTIONS, ""));
        return process.start();
    }

    private void run(List<String> command, Set<Integer> goodStatuses) throws IOException, InterruptedException {
        int status = start(command, file("stderr")).waitFor();
        if (!goodStatuses.contains(status)) {
            throw new IOException(command + " exited with status " + status + ":\n" + Files.readString(file("stderr")));
        }
    }

    Path runFolder() {
        return file("run");
    }

    @Override
    public void close() throws IOException {
        servers.forEach(server -> server.destroyForcibly().onExit().join());
        delete(root);
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
