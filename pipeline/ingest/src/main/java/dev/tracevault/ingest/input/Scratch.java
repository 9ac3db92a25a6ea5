package dev.tracevault.ingest.input;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that is encrypted under a key that exists only in memory. It is unlinked as soon as it is open, so
 * that a crash leaves nothing behind and no other user can change it.
 *
 * <p>It uses AES-CTR, and not the sealed format, so that a small range is cheap to read. No position is written twice.
 */
final class Scratch implements AutoCloseable {
    private static final int AES_BLOCK_BYTES = 16;

    /** The JIT uses the processor's AES instructions only after many calls, which small ones reach sooner. */
    private static final int CALL_BYTES = 2048;

    private final Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    private final SecretKeySpec key = new SecretKeySpec(SecretKey.randomBytes(SecretKey.KEY_BYTES), "AES");
    private @Nullable FileChannel channel;
    private long size;

    long size() {
        return size;
    }

    /** A failure is unchecked, as it is no fault of the input. */
    void append(byte[] bytes, int offset, int length) {
        ByteBuffer encrypted = ByteBuffer.allocate(length);
        crypt(size, bytes, offset, length, encrypted.array(), 0);
        try {
            while (encrypted.hasRemaining()) {
                size += channel().write(encrypted, size);
            }
        } catch (IOException e) {
            throw new TracevaultException(
                    FileErrors.cannot("unpack an archive into", folder, e).getMessage()
                            + ". To use another folder, set TRACEVAULT_JAVA_OPTS=-Djava.io.tmpdir=FOLDER",
                    e);
        }
    }

    /** Frees the space of what was appended from this position on. Later bytes go after the hole. */
    void discardFrom(long position) {
        try {
            channel().truncate(position);
        } catch (IOException e) {
            throw FileErrors.cannot("unpack an archive into", folder, e);
        }
    }

    /** What has been appended from this position until now. Closing it does nothing. */
    RandomInput since(long start) {
        long bytes = size - start;
        return new RandomInput() {
            @Override
            public long size() {
                return bytes;
            }

            @Override
            public void readFully(long position, byte[] into, int offset, int length) throws IOException {
                if (length > bytes - position) {
                    throw new EOFException();
                }
                ByteBuffer encrypted = ByteBuffer.allocate(length);
                while (encrypted.hasRemaining()) {
                    if (channel().read(encrypted, start + position + encrypted.position()) < 0) {
                        throw new EOFException();
                    }
                }
                crypt(start + position, encrypted.array(), 0, length, into, offset);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public synchronized void close() {
        IOUtils.closeQuietly(channel);
    }

    private synchronized FileChannel channel() throws IOException {
        if (channel == null) {
            channel = FileChannel.open(Files.createTempFile(folder, "tracevault", null), READ, WRITE, DELETE_ON_CLOSE);
        }
        return channel;
    }

    private void crypt(long position, byte[] from, int fromOffset, int length, byte[] into, int intoOffset) {
        byte[] counter = ByteBuffer.allocate(AES_BLOCK_BYTES)
                .putLong(Long.BYTES, position / AES_BLOCK_BYTES)
                .array();
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding", "SunJCE");
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
            cipher.update(new byte[(int) (position % AES_BLOCK_BYTES)]);
            for (int done = 0; done < length; done += CALL_BYTES) {
                cipher.update(from, fromOffset + done, Math.min(CALL_BYTES, length - done), into, intoOffset + done);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java has no AES-CTR", e);
        }
    }
}
