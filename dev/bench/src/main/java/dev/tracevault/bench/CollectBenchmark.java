package dev.tracevault.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "collect",
        description = "Sends NetFlow v5 at a steady rate to collect and to nfcapd, and counts what each stored.")
final class CollectBenchmark implements Callable<Integer> {
    private static final int FLOWS_PER_DATAGRAM = 30;

    @Option(names = "--rate", paramLabel = "N", description = "Flows a second (default: 300000).")
    private int rate = 300_000;

    @Option(names = "--seconds", paramLabel = "N", description = "Default: 60.")
    private int seconds = 60;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.under(Path.of(System.getProperty("java.io.tmpdir")))) {
            System.out.println("| Collector | Sent | In seconds | Stored | CPU s |\n|---|--:|--:|--:|--:|");
            int port = Nfcapd.freePort();
            Process collector = workspace.startServer(
                    Workspace.tracevault("collect", "--flows", "127.0.0.1:" + port, "--roll", "20s"));
            try {

                double took = send(port);
                double cpu = cpuSeconds(collector.toHandle());
                collector.destroy();
                collector.waitFor();
                print("tracevault", took, workspace.count("SELECT count(*) FROM flows"), cpu);
            } finally {
                collector.destroy();
            }
            if (Programs.find("nfcapd").isPresent()) {
                runNfcapd(workspace);
            }
        }
        return 0;
    }

    private void runNfcapd(Workspace workspace) throws IOException, InterruptedException {
        double took;
        double cpu;
        try (Nfcapd peer = Nfcapd.start(workspace.file("nfdump"), workspace.file("nfcapd.log"))) {
            took = send(peer.port());
            cpu = cpuSeconds(peer.process());
        }
        long stored = workspace
                .output(List.of("nfdump", "-R", workspace.file("nfdump").toString(), "-I"))
                .lines()
                .filter(line -> line.startsWith("Flows: "))
                .mapToLong(line -> Long.parseLong(line.substring("Flows: ".length())))
                .sum();
        print("nfcapd", took, stored, cpu);
    }

    /** Returns the seconds that sending took, which exceed the plan if the sender could not keep up. */
    private double send(int port) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        long startNanos = System.nanoTime();
        try (DatagramChannel channel =
                DatagramChannel.open().connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            for (long sent = 0; sent < flows(); sent += FLOWS_PER_DATAGRAM) {
                LockSupport.parkNanos(startNanos + sent * 1_000_000_000 / rate - System.nanoTime());
                channel.write(RandomFlows.datagram(
                        random, FLOWS_PER_DATAGRAM, sent, Instant.now().getEpochSecond()));
            }
        }
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private long flows() {
        return (long) rate * seconds / FLOWS_PER_DATAGRAM * FLOWS_PER_DATAGRAM;
    }

    private void print(String name, double took, long stored, double cpu) {
        System.out.printf(Locale.ROOT, "| %s | %,d | %.1f | %,d | %.1f |%n", name, flows(), took, stored, cpu);
    }

    private static double cpuSeconds(ProcessHandle process) {
        return process.info()
                .totalCpuDuration()
                .map(time -> time.toMillis() / 1e3)
                .orElse(Double.NaN);
    }
}
