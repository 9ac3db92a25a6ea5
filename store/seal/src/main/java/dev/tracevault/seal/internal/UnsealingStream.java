package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.BulkInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sealed file in order, as from a pipe. It reports the end of the stream only after the index has confirmed
 * that no part is missing.
 */
public final class UnsealingStream extends BulkInputStream {
    private final DataInputStream sealed;
    private final Parts parts;
    private final OrderedTasks<Buffer> opening;
    private final List<Integer> sealedLengths = new ArrayList<>();
    private InputStream current = InputStream.nullInputStream();
    private long plainBytes;
    private @Nullable PartIndex index;
    private @Nullable IOException failure;

    private UnsealingStream(InputStream sealed, Parts parts, int threads) {
        this.sealed = new DataInputStream(sealed);
        this.parts = parts;
        this.opening = new OrderedTasks<>(threads, parts.copiesHeld());
    }

    public static InputStream open(InputStream sealed, KeyRing keys, int threads) throws IOException {
        return new UnsealingStream(sealed, Parts.read(sealed, keys), threads);
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) throws IOException {
        if (failure != null) {
            throw failure;
        }
        try {
            int count = current.read(into, offset, length);
            return count < 0 && advance() ? current.read(into, offset, length) : count;
        } catch (IOException e) {
            failure = e instanceof EOFException ? SealDamageException.cutOrExtended() : e;
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        opening.close();
        sealed.close();
    }

    private boolean advance() throws IOException {
        current = InputStream.nullInputStream();
        while (index == null && !opening.isFull()) {
            startNext();
        }
        if (opening.isEmpty()) {
            if (!new PartIndex(plainBytes, sealedLengths).equals(index)) {
                throw SealDamageException.cutOrExtended();
            }
            return false;
        }
        Buffer part = opening.takeOldest();
        int partBytes = parts.header().partBytes;
        // Every part but the last must be full. Otherwise a reader that seeks by dividing offsets would see different
        // bytes.
        if (plainBytes % partBytes != 0 || part.size() == 0 || part.size() > partBytes) {
            throw SealDamageException.of("its parts are not of the size that its header gives");
        }
        plainBytes += part.size();
        current = part.stream();
        return true;
    }

    private void startNext() throws IOException {
        int length = sealed.readInt();
        if (length == 0) {
            index = PartIndex.read(parts, sealed);
            return;
        }
        long number = sealedLengths.size();
        parts.checkLength(number, length);
        byte[] part = new byte[length];
        sealed.readFully(part);
        sealedLengths.add(length);
        opening.start(() -> {
            Buffer plain = new Buffer(length);
            parts.open(number, new ByteArrayInputStream(part), length, plain);
            return plain;
        });
    }
}
