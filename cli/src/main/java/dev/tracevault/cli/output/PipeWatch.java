package dev.tracevault.cli.output;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import jdk.nio.Channels;

/**
 * Notices, without writing, that standard output is a pipe whose reader has gone. Only on Linux; elsewhere the next write
 * finds out.
 */
final class PipeWatch implements AutoCloseable {
    private static final Path STANDARD_OUTPUT = Path.of("/proc/self/fd/1");
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int PIPE_TYPE = 0x1000;

    /** Short work pays nothing, and ends with its own result or error. */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private static final Duration REPEAT_INTERVAL = Duration.ofMillis(100);

    private final Thread thread;
    private volatile boolean isBroken;

    /** Once the reader has gone, {@code stopWork} runs again and again until the watch is closed. */
    PipeWatch(Runnable stopWork) {
        thread = new Thread(() -> watch(stopWork), "pipe-watch");
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    boolean isBroken() {
        return isBroken;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch(Runnable stopWork) {
        try {
            Thread.sleep(DELAY.toMillis());
            isBroken = isPipe() && awaitNoReader();
            while (isBroken) {
                stopWork.run();
                Thread.sleep(REPEAT_INTERVAL.toMillis());
            }
        } catch (IOException | InterruptedException cannotOrNeedNotWatch) {
            // A write still finds a closed pipe.
        }
    }

    private static boolean isPipe() throws IOException {
        return ((int) Files.getAttribute(STANDARD_OUTPUT, "unix:mode") & FILE_TYPE_BITS) == PIPE_TYPE;
    }

    /**
     * A pipe's writing end is never readable, so it is selected only for the error that it has without a reader. The pipe
     * is opened anew, since selecting makes a descriptor non-blocking. Returns false if interrupted.
     */
    private static boolean awaitNoReader() throws IOException {
        try (FileOutputStream pipe = new FileOutputStream(STANDARD_OUTPUT.toFile(), true);
                SelectableChannel channel = Channels.readWriteSelectableChannel(pipe.getFD(), new LeaveOpen());
                Selector selector = Selector.open()) {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            while (!Thread.currentThread().isInterrupted()) {
                if (selector.select() > 0) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The stream closes the descriptor. */
    private static final class LeaveOpen implements Channels.SelectableChannelCloser {
        @Override
        public void implCloseChannel(SelectableChannel channel) {}

        @Override
        public void implReleaseChannel(SelectableChannel channel) {}
    }
}
