package dev.tracevault.seal.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Produces the pieces of one output on several threads. If their sizes are known and the destination takes any order,
 * each thread writes its own piece. Otherwise the pieces are buffered and written in order.
 */
final class PartWriter implements AutoCloseable {
    interface Piece {
        void writeTo(OutputStream out) throws IOException;
    }

    private record PieceResult(int bytes, @Nullable Buffer waiting) {}

    private final Destination destination;
    private final boolean direct;
    private final IntConsumer written;
    private final OrderedTasks<PieceResult> tasks;
    private long position;

    /** {@code written} receives each piece's size, in order. */
    PartWriter(
            Parts parts,
            Destination destination,
            boolean sizesAreExact,
            boolean piecesHoldParts,
            int threads,
            IntConsumer written) {
        this.destination = destination;
        this.direct = sizesAreExact && destination.takesAnyOrder();
        this.written = written;
        this.tasks = new OrderedTasks<>(threads, piecesHoldParts || !direct ? parts.copiesHeld() : 0);
    }

    /** Writes bytes after all the pieces so far. */
    void append(byte[] bytes) throws IOException {
        finish();
        destination.at(position).write(bytes);
        position += bytes.length;
    }

    void add(int maxBytes, Piece piece) throws IOException {
        if (tasks.isFull()) {
            finishOldest();
        }
        if (direct) {
            OutputStream out = destination.at(position);
            position += maxBytes;
            tasks.start(() -> {
                piece.writeTo(out);
                return new PieceResult(maxBytes, null);
            });
        } else {
            tasks.start(() -> {
                Buffer buffer = new Buffer(maxBytes);
                piece.writeTo(buffer);
                return new PieceResult(buffer.size(), buffer);
            });
        }
    }

    void finish() throws IOException {
        while (!tasks.isEmpty()) {
            finishOldest();
        }
    }

    @Override
    public void close() {
        tasks.close();
    }

    private void finishOldest() throws IOException {
        PieceResult result = tasks.takeOldest();
        if (result.waiting() != null) {
            result.waiting().writeTo(destination.at(position));
            position += result.bytes();
        }
        written.accept(result.bytes());
    }
}
