package dev.tracevault.cli.output;

import dev.tracevault.model.TracevaultException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/**
 * Standard output. A failed write throws {@link Failure}, so that it is not mistaken for an error in an input or the
 * vault.
 */
public final class StandardOutput extends OutputStream {
    private static final String CLOSED_PIPE = "Broken pipe";

    /**
     * A failed write. It is unchecked because a {@link PrintWriter} around this stream would swallow an {@link
     * IOException}.
     */
    public static final class Failure extends UncheckedIOException {
        private static final long serialVersionUID = 1;

        private Failure(IOException cause) {
            super("cannot write to standard output: " + cause.getMessage(), cause);
        }

        /**
         * Whether the reader closed the pipe, as {@code head} does. Java reveals EPIPE only through the exception's
         * message.
         */
        public boolean isClosedPipe() {
            return String.valueOf(getMessage()).endsWith(CLOSED_PIPE);
        }
    }

    /** Work whose only purpose is its output, so that it can be cancelled once nobody reads that. */
    public interface Work<T> {
        T run() throws IOException;
    }

    private final OutputStream unbuffered;

    StandardOutput(OutputStream unbuffered) {
        this.unbuffered = unbuffered;
    }

    /**
     * Runs the work. If the pipe's reader exits first, as {@code head} does, {@code cancel} is called from another
     * thread, and this method throws the {@link Failure} that a write would have thrown.
     */
    public <T> T cancelOnClosedPipe(Runnable cancel, Work<T> work) throws IOException {
        if (!(unbuffered instanceof FileOutputStream file) || !file.getFD().equals(FileDescriptor.out)) {
            return work.run();
        }
        PipeWatch watch = new PipeWatch(cancel);
        try (watch) {
            watch.start();
            return work.run();
        } catch (TracevaultException e) {
            throw watch.isBroken() ? new Failure(new IOException(CLOSED_PIPE, e)) : e;
        }
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        try {
            unbuffered.write(bytes, offset, length);
        } catch (IOException e) {
            throw new Failure(e);
        }
    }
}
