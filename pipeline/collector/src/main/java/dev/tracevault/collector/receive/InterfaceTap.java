package dev.tracevault.collector.receive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.model.TracevaultException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes an interface's packets from dumpcap or tcpdump, so that only that program needs the right to capture. */
public final class InterfaceTap implements Receiver {
    private static final int MICROSECONDS = 0xA1B2C3D4;
    private static final int NANOSECONDS = 0xA1B23C4D;
    private static final Duration RESTART_PAUSE = Duration.ofSeconds(5);

    /** The kernel holds packets back for up to this long: tcpdump asks for a second, and dumpcap for less. */
    private static final Duration BUFFER_TIMEOUT = Duration.ofMillis(1200);

    private static final Duration MAX_EXITING = Duration.ofSeconds(10);

    /** Both programs say this once their filter is set. */
    private static final Pattern READY = Pattern.compile("^File: |listening on");

    private static final Pattern DROPS =
            Pattern.compile("received/dropped on interface .*: \\d+/(\\d+)|(\\d+) packets? dropped by kernel");

    private final String name;
    private final List<String> command;
    private final Intake intake;
    private final Thread thread = new Thread(this::keepReading, "capture");
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile Process process;

    public InterfaceTap(String name, @Nullable String filter, Intake intake) throws IOException {
        this.name = name;
        this.intake = intake;
        this.command = command(name, Objects.requireNonNullElse(filter, ""));
        this.process = new ProcessBuilder(command).start();
        thread.start();
        try {
            ready.join();
        } catch (CompletionException e) {
            throw new TracevaultException(
                    "cannot capture on " + name + ": "
                            + requireNonNull(e.getCause()).getMessage(),
                    e);
        }
    }

    @Override
    public String description() {
        return "packets on " + name;
    }

    @Override
    public void close() {
        stopping.countDown();
        try {
            thread.join(BUFFER_TIMEOUT.toMillis());
            // Process.destroy would also close the pipe, with the last packets in it.
            process.toHandle().destroy();
            if (!process.waitFor(MAX_EXITING.toMillis(), TimeUnit.MILLISECONDS)) {
                intake.log()
                        .accept("Warning: capturing on " + name + " did not end, so its last packets may be missing");
                intake.counters().add(name, null, SenderCounters.Count.REFUSED, 1);
                process.toHandle().destroyForcibly();
            }
            thread.join(MAX_EXITING.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static List<String> command(String name, String filter) {
        List<String> folders = List.of((System.getenv().getOrDefault("PATH", "") + ":/usr/sbin").split(":", -1));
        return Stream.of(
                        List.of("dumpcap", "-q", "-P", "-w", "-", "-i", name, "-f", filter),
                        List.of("tcpdump", "-n", "-U", "-w", "-", "-i", name, "--", filter))
                .flatMap(words -> folders.stream()
                        .map(folder -> Path.of(folder, words.get(0)))
                        .filter(Files::isExecutable)
                        .map(program -> Stream.concat(
                                        Stream.of(program.toString()),
                                        words.stream().skip(1))
                                .toList()))
                .findFirst()
                .orElseThrow(() ->
                        new TracevaultException("--interface needs dumpcap (from Wireshark) or tcpdump on the PATH"));
    }

    private void keepReading() {
        try {
            while (true) {
                String said = readUntilExit();
                if (ready.completeExceptionally(new IOException(said)) || stopping.getCount() == 0) {
                    return;
                }
                intake.log().accept("Warning: capturing on " + name + " stopped, and will be started again: " + said);
                if (stopping.await(RESTART_PAUSE.toSeconds(), TimeUnit.SECONDS)) {
                    return;
                }
                process = new ProcessBuilder(command).start();
                if (stopping.getCount() == 0) {
                    process.toHandle().destroy();
                }
            }
        } catch (IOException | InterruptedException e) {
            intake.log().accept("Warning: capturing on " + name + " has stopped: " + e.getMessage());
        }
    }

    /** Returns what the program wrote to standard error. */
    private String readUntilExit() {
        Process running = process;
        CompletableFuture<String> said = CompletableFuture.supplyAsync(
                () -> listenTo(running), task -> new Thread(task, "capture-messages").start());
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(running.getInputStream(), 1 << 20))) {
            readPackets(in);
        } catch (IOException ended) {
            running.toHandle().destroy();
        }
        return said.join();
    }

    private String listenTo(Process running) {
        Deque<String> latest = new ArrayDeque<>();
        running.errorReader(UTF_8).lines().forEach(line -> {
            Matcher drops = DROPS.matcher(line);
            if (READY.matcher(line).find()) {
                ready.complete(true);
            } else if (drops.find()) {
                intake.counters()
                        .add(
                                name,
                                null,
                                SenderCounters.Count.KERNEL_DROPS,
                                Long.parseLong(Objects.requireNonNullElse(drops.group(1), drops.group(2))));
            } else if (latest.size() < 5) {
                latest.add(line);
            }
        });
        return String.join(" ", latest);
    }

    /** Both programs write pcap in this machine's byte order. */
    private void readPackets(DataInputStream in) throws IOException {
        byte[] fields = new byte[24];
        byte[] frame = new byte[SpoolRecord.MAX_BYTES];
        ByteBuffer header = ByteBuffer.wrap(fields).order(ByteOrder.nativeOrder());
        in.readFully(fields);
        int magic = header.getInt(0);
        int linkType = header.getInt(20) & 0xFFFF;
        while (magic == MICROSECONDS || magic == NANOSECONDS) {
            in.readFully(fields, 0, 16);
            long nanos = Integer.toUnsignedLong(header.getInt(0)) * 1_000_000_000
                    + header.getInt(4) * (magic == NANOSECONDS ? 1L : 1000L);
            int length = header.getInt(8);
            if (length < 0 || length > frame.length) {
                break;
            }
            in.readFully(frame, 0, length);
            intake.offer(
                    name,
                    new CapturedFrame(
                            nanos,
                            name,
                            linkType,
                            Integer.toUnsignedLong(header.getInt(12)),
                            ByteBuffer.wrap(frame, 0, length)));
        }
        throw new IOException("not pcap");
    }
}
