package dev.tracevault.bench;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** nfdump's collector, listening on loopback and writing LZ4 files. */
final class Nfcapd implements AutoCloseable {
    /** A rate that is low enough for nfcapd to lose nothing on an idle machine. */
    private static final int DATAGRAMS_PER_SECOND = 15_000;

    private final Process process;
    private final int port;

    private Nfcapd(Process process, int port) {
        this.process = process;
        this.port = port;
    }

    static Nfcapd start(Path folder, Path log) throws IOException, InterruptedException {
        Files.createDirectories(folder);
        int port = freePort();
        Process process = new ProcessBuilder(
                        "nfcapd",
                        "-b",
                        "127.0.0.1",
                        "-p",
                        Integer.toString(port),
                        "-B",
                        "16777216",
                        "-y",
                        "-w",
                        folder.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        // nfcapd does not say when it is ready, and exits at once if it cannot listen.
        if (process.waitFor(1, TimeUnit.SECONDS)) {
            throw new IOException("nfcapd did not start:\n" + Files.readString(log));
        }
        return new Nfcapd(process, port);
    }

    /** Sends a capture's datagrams to nfcapd, and returns the folder of its files. */
    static Path receiveAll(Path capture, Workspace workspace) throws IOException, InterruptedException {
        Path folder = workspace.file("nfcapd-" + capture.getFileName());
        try (Nfcapd collector = start(folder, workspace.file("nfcapd.log"))) {
            DatagramReplay.send(capture, collector.port(), DATAGRAMS_PER_SECOND);
        }
        return folder;
    }

    static int freePort() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    int port() {
        return port;
    }

    /** Lets nfcapd empty its socket's buffer, and then finish its file. */
    @Override
    public void close() {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        process.destroy();
        process.onExit().join();
    }
}
