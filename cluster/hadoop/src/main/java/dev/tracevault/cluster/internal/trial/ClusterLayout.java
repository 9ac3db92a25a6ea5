package dev.tracevault.cluster.internal.trial;

import dev.tracevault.cluster.spi.ClusterOptions;
import dev.tracevault.cluster.spi.ClusterOptions.Role;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.TracevaultException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This machine's role, addresses and daemons in a trial cluster. They are saved in the cluster's folder, so that URIs
 * stay valid after a restart.
 *
 * @param master the address of the NameNode and ResourceManager
 * @param settings the user's Hadoop and Spark settings, which override ours
 */
record ClusterLayout(
        Role role,
        String address,
        String master,
        int firstPort,
        int dataNodes,
        int nodeManagers,
        Map<String, String> settings) {
    /** The master's ports, numbered upwards from the first. Workers use any free ports. */
    enum Port {
        HDFS,
        HDFS_WEB,
        YARN,
        YARN_WEB,
        YARN_SCHEDULER,
        YARN_TRACKER,
        YARN_ADMIN
    }

    private static final String LOOPBACK = "127.0.0.1";
    private static final String SETTING = "setting.";
    private static final int DEFAULT_FIRST_PORT = 9820;
    private static final int MAX_DAEMONS_PER_KIND = 8;
    private static final int PORTS = Port.values().length;

    /** Combines the saved layout, if there is one, with the options, which take precedence. */
    static ClusterLayout of(Optional<ClusterLayout> before, ClusterOptions asked) {
        Role role = choose(asked.role(), before.map(ClusterLayout::role)).orElse(Role.SINGLE);
        if (before.isPresent() && before.get().role != role) {
            throw new TracevaultException("this folder's role is " + name(before.get().role) + "; give another --dir");
        }
        check(role != Role.SINGLE || asked.address() == null, "--address goes with --role master or --role worker");
        check(role == Role.WORKER || asked.join() == null, "--join goes with --role worker");
        String address = role == Role.SINGLE
                ? LOOPBACK
                : choose(asked.address(), before.map(ClusterLayout::address))
                        .orElseThrow(() -> new TracevaultException(
                                "give --address, the address at which the other machines reach this one"));
        String master = role != Role.WORKER
                ? address
                : choose(asked.join(), before.map(ClusterLayout::master))
                        .orElseThrow(() -> new TracevaultException("give --join, the master's address"));
        for (String host : List.of(address, master)) {
            check(
                    host.matches("[A-Za-z0-9.-]+") && !host.equals("0.0.0.0"),
                    "'" + host + "' is not one machine's host name or IPv4 address");
        }
        int workers = role == Role.MASTER ? 0 : 1;
        Map<String, String> settings =
                new TreeMap<>(before.map(ClusterLayout::settings).orElse(Map.of()));
        settings.putAll(asked.settings());
        settings.values().removeIf(String::isEmpty);
        ClusterLayout layout = new ClusterLayout(
                role,
                address,
                master,
                choose(asked.port(), before.map(ClusterLayout::firstPort))
                        .orElseGet(() -> role == Role.SINGLE ? firstOfFreePorts() : DEFAULT_FIRST_PORT),
                choose(asked.dataNodes(), before.map(ClusterLayout::dataNodes)).orElse(workers),
                choose(asked.nodeManagers(), before.map(ClusterLayout::nodeManagers))
                        .orElse(workers),
                settings);
        layout.checkNumbers(workers);
        return layout;
    }

    static Optional<ClusterLayout> read(Path file) throws IOException {
        Optional<byte[]> content = DurableFiles.readIfPresent(file);
        if (content.isEmpty()) {
            return Optional.empty();
        }
        try {
            Properties saved = new Properties();
            saved.load(new ByteArrayInputStream(content.get()));
            Map<String, String> settings = new TreeMap<>();
            saved.stringPropertyNames().stream()
                    .filter(name -> name.startsWith(SETTING))
                    .forEach(name -> settings.put(name.substring(SETTING.length()), saved.getProperty(name)));
            return Optional.of(new ClusterLayout(
                    Role.valueOf(saved.getProperty("role", "")),
                    saved.getProperty("address", LOOPBACK),
                    saved.getProperty("master", LOOPBACK),
                    Integer.parseInt(saved.getProperty("port", "")),
                    Integer.parseInt(saved.getProperty("datanodes", "")),
                    Integer.parseInt(saved.getProperty("nodemanagers", "")),
                    settings));
        } catch (IllegalArgumentException e) {
            throw new TracevaultException(file + " is damaged: " + e.getMessage(), e);
        }
    }

    void write(Path file) throws IOException {
        Properties saved = new Properties();
        Map.of(
                        "role", role.name(),
                        "address", address,
                        "master", master,
                        "port", firstPort,
                        "datanodes", dataNodes,
                        "nodemanagers", nodeManagers)
                .forEach((name, value) -> saved.setProperty(name, value.toString()));
        settings.forEach((name, value) -> saved.setProperty(SETTING + name, value));
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        saved.store(content, "The options of 'tracevault cluster up'");
        DurableFiles.replace(file, file.resolveSibling(file.getFileName() + ".new"), content.toByteArray());
    }

    @SuppressWarnings("EnumOrdinal")
    String endpoint(Port port) {
        return master + ":" + (firstPort + port.ordinal());
    }

    /** Hadoop would also fail on a wrong address or a busy port, but later, and only its log would say why. */
    void checkCanListen() {
        check(isFree(address, 0), address + " is not an address of this machine");
        for (int port = firstPort; role != Role.WORKER && port < firstPort + PORTS; port++) {
            check(isFree(address, port), "port " + port + " is in use; choose " + PORTS + " others with --port");
        }
    }

    private void checkNumbers(int fewestWorkers) {
        int lastStart = 65_536 - PORTS;
        check(firstPort >= 1 && firstPort <= lastStart, "--port must be from 1 to " + lastStart + ", not " + firstPort);
        for (int count : List.of(dataNodes, nodeManagers)) {
            check(
                    count >= fewestWorkers && count <= MAX_DAEMONS_PER_KIND,
                    "--datanodes and --nodemanagers must be from " + fewestWorkers + " to " + MAX_DAEMONS_PER_KIND
                            + ", not " + count);
        }
        String blockSize = settings.getOrDefault("dfs.blocksize", "128m");
        long bytes = blockSize.matches("\\d{1,12}|\\d{1,6}[kKmMgG]")
                ? org.apache.hadoop.util.StringUtils.TraditionalBinaryPrefix.string2long(blockSize)
                : 0;
        check(
                bytes > 0 && bytes % 512 == 0,
                "the block size must be a multiple of 512 bytes, such as 64k or 128m, not '" + blockSize + "'");
    }

    /** Chooses ports below the system's ephemeral range, so that they are likely to be free at the next start too. */
    private static int firstOfFreePorts() {
        return ThreadLocalRandom.current()
                .ints(1000, 10_000, 32_000)
                .filter(first -> IntStream.range(first, first + PORTS).allMatch(port -> isFree(LOOPBACK, port)))
                .findFirst()
                .orElseThrow(() -> new TracevaultException("cannot listen on " + LOOPBACK));
    }

    private static boolean isFree(String address, int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(address, port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static <T> Optional<T> choose(@Nullable T asked, Optional<T> remembered) {
        return asked != null ? Optional.of(asked) : remembered;
    }

    private static String name(Role role) {
        return role.name().toLowerCase(Locale.ROOT);
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new TracevaultException(otherwise);
        }
    }
}
