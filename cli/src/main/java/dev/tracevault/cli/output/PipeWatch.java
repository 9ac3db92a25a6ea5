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
 * Detects that the reader of standard output's pipe has exited, without writing to the pipe. It works only on Linux;
 * elsewhere the next write fails instead.
 */
final class PipeWatch implements AutoCloseable {
    private static final Path STANDARD_OUTPUT = Path.of("/proc/self/fd/1");
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int PIPE_TYPE = 0x1000;

    /**
     * Watching starts only after this delay, so that a short command does not pay for it, and reports its own result or
     * error.
     */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private static final Duration REPEAT_INTERVAL = Duration.ofMillis(100);

    private final Thread thread;
    private volatile boolean isBroken;

    /** Once the reader has exited, {@code stopWork} is called repeatedly until the watch is closed. */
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
            // Without the watch, the next write still detects a closed pipe.
        }
    }

    private static boolean isPipe() throws IOException {
        return ((int) Files.getAttribute(STANDARD_OUTPUT, "unix:mode") & FILE_TYPE_BITS) == PIPE_TYPE;
    }

    /**
     * Waits until the pipe has no reader, or returns false if interrupted. A pipe's writing end is never readable, so
     * the selector wakes only for the error that the pipe reports when its reader has exited. The pipe is opened a
     * second time, because selecting makes a descriptor non-blocking.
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

    /** Does nothing when the channel closes, because the FileOutputStream closes the descriptor. */
    private static final class LeaveOpen implements Channels.SelectableChannelCloser {
        @Override
        public void implCloseChannel(SelectableChannel channel) {}

        @Override
        public void implReleaseChannel(SelectableChannel channel) {}
    }
}
