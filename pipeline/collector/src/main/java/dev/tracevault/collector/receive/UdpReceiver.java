package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.model.IpAddress;
import dev.tracevault.net.SocketAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Takes datagrams from one port. */
public final class UdpReceiver implements Receiver {
    /** The kernel grants no more than net.core.rmem_max. */
    private static final int SOCKET_BUFFER_BYTES = 64 << 20;

    private static final long DROP_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The kernel charges at least this much to a socket's buffer for each datagram, besides its bytes. */
    private static final int DATAGRAM_OVERHEAD_BYTES = 128;

    /** Makes the record of a datagram that has just arrived. */
    public interface Records {
        SpoolRecord of(IpAddress from, int port, ByteBuffer datagram);
    }

    private final String input;
    private final Records records;
    private final Intake intake;
    private final DatagramChannel channel = DatagramChannel.open();
    private final Selector selector = Selector.open();
    private final InetSocketAddress address;
    private final Thread thread = new Thread(this::receive, "udp");
    private volatile boolean isStopping;
    private long kernelDrops;

    public UdpReceiver(InetSocketAddress wanted, String input, Records records, Intake intake) throws IOException {
        this.input = input;
        this.records = records;
        this.intake = intake;
        try {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, SOCKET_BUFFER_BYTES)
                    .bind(wanted);
        } catch (IOException e) {
            throw SocketAddresses.cannotListen(wanted, e);
        }
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        this.address =
                new InetSocketAddress(wanted.getAddress(), channel.socket().getLocalPort());
        thread.start();
    }

    @Override
    public String description() {
        return input + " on udp " + SocketAddresses.show(address);
    }

    /** First reads what the kernel has queued. */
    @Override
    public void close() throws IOException {
        isStopping = true;
        selector.wakeup();
        try (channel;
                selector) {
            thread.join();
            countKernelDrops();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void receive() {
        ByteBuffer datagram = ByteBuffer.allocateDirect(1 << 16);
        long checkedNanos = System.nanoTime();
        try {
            while (!isStopping) {
                if (channel.receive(datagram.clear()) instanceof InetSocketAddress from) {
                    IpAddress sender = SocketAddresses.addressOf(from.getAddress());
                    if (intake.admits(input, sender)) {
                        intake.offer(input, records.of(sender, from.getPort(), datagram.flip()));
                    }
                } else {
                    selector.select(key -> {}, 1000);
                }
                if (System.nanoTime() - checkedNanos > DROP_CHECK_NANOS) {
                    checkedNanos = System.nanoTime();
                    countKernelDrops();
                }
            }
            drain(datagram);
        } catch (IOException | InterruptedException e) {
            intake.log().accept("Warning: " + description() + " has stopped: " + e.getMessage());
        }
    }

    /** Reads until the queue is empty or, under a flood, until all that it can have held at the stop is taken. */
    private void drain(ByteBuffer datagram) throws IOException, InterruptedException {
        // Linux lets the queue grow to twice the size that Java reports, and by one datagram more.
        long leftBytes = 2L * channel.getOption(StandardSocketOptions.SO_RCVBUF) + datagram.capacity();
        while (leftBytes > 0 && channel.receive(datagram.clear()) instanceof InetSocketAddress from) {
            leftBytes -= datagram.position() + DATAGRAM_OVERHEAD_BYTES;
            IpAddress sender = SocketAddresses.addressOf(from.getAddress());
            if (intake.admits(input, sender)) {
                intake.put(input, records.of(sender, from.getPort(), datagram.flip()));
            }
        }
    }

    /**
     * Only Linux reports drops. Its tables give each socket's port in hex in the second field, and its drops in the
     * last.
     */
    private void countKernelDrops() throws IOException {
        String port = String.format(Locale.ROOT, ":%04X", address.getPort());
        long drops = 0;
        for (Path table : List.of(Path.of("/proc/net/udp"), Path.of("/proc/net/udp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] fields = line.strip().split(" +", -1);
                drops += fields[1].endsWith(port) ? Long.parseLong(fields[fields.length - 1]) : 0;
            }
        }
        intake.counters().add(input, null, SenderCounters.Count.KERNEL_DROPS, drops - kernelDrops);
        kernelDrops = drops;
    }
}
