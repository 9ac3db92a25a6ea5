package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.BulkOutputStream;
import dev.tracevault.filesystem.Places;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.seal.internal.Destination;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;

/**
 * A destination that is a new file. Failures name the file as the user knows it, and are unchecked so that callers do
 * not mistake them for failures to read the input.
 */
public final class FileDestination implements Destination, AutoCloseable {
    /**
     * Writes are limited to this size, because the JDK copies each through a native buffer of equal size and keeps that
     * buffer for the thread.
     */
    private static final int MAX_WRITE_BYTES = 1 << 20;

    private final Path shownAs;
    private final FileChannel channel;

    public FileDestination(Path file, Path shownAs, boolean secret) {
        this.shownAs = shownAs;
        try {
            this.channel = FileChannel.open(
                    file,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    Draft.permissions(secret, DurableFiles.PRIVATE_FILE));
        } catch (IOException e) {
            throw FileErrors.cannot("write", shownAs, e);
        }
    }

    @Override
    public boolean takesAnyOrder() {
        return Places.isLocal(shownAs);
    }

    @Override
    public OutputStream at(long start) {
        return new BulkOutputStream() {
            private long position = start;

            @Override
            public void write(byte[] bytes, int offset, int length) {
                try {
                    for (int done = 0; done < length; ) {
                        ByteBuffer piece =
                                ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, MAX_WRITE_BYTES));
                        done += takesAnyOrder() ? channel.write(piece, position + done) : channel.write(piece);
                    }
                    position += length;
                } catch (IOException e) {
                    throw FileErrors.cannot("write", shownAs, e);
                }
            }
        };
    }

    public void sync() {
        try {
            channel.force(true);
        } catch (IOException e) {
            throw FileErrors.cannot("write", shownAs, e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw FileErrors.cannot("write", shownAs, e);
        }
    }
}
