package dev.tracevault.cli.output;

import dev.tracevault.model.TracevaultException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** Marks failed writes, so that they are not mistaken for trouble with an input or the vault. */
public final class StandardOutput extends OutputStream {
    private static final String CLOSED_PIPE = "Broken pipe";

    /** Unchecked, as a {@link PrintWriter} on the way would swallow an {@link IOException}. */
    public static final class Failure extends UncheckedIOException {
        private static final long serialVersionUID = 1;

        private Failure(IOException cause) {
            super("cannot write to standard output: " + cause.getMessage(), cause);
        }

        /** The reader has had enough, as in {@code | head}. Java shows EPIPE only by its text. */
        public boolean isClosedPipe() {
            return String.valueOf(getMessage()).endsWith(CLOSED_PIPE);
        }
    }

    /** Work that has no use but its output. */
    public interface Work<T> {
        T run() throws IOException;
    }

    private final OutputStream unbuffered;

    StandardOutput(OutputStream unbuffered) {
        this.unbuffered = unbuffered;
    }

    /**
     * Does the work, unless the reader of the pipe goes away first, as {@code head} does. Then {@code cancel} is called from
     * another thread, and this fails as a write would have.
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
