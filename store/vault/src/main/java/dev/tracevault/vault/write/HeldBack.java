package dev.tracevault.vault.write;

import dev.tracevault.filesystem.BulkOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Passes bytes on until it is told to hold them back, so that others can be inserted among those that follow. */
final class HeldBack extends BulkOutputStream {
    private final OutputStream out;
    private final Deque<ByteBuffer> held = new ArrayDeque<>();
    private boolean isHolding;
    private long passed;

    HeldBack(OutputStream out) {
        this.out = out;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (isHolding) {
            held.add(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
        } else {
            pass(bytes, offset, length);
        }
    }

    void hold() {
        isHolding = true;
    }

    /** Passes on the bytes before this position, and returns the stream into which others may then be inserted. */
    OutputStream releaseUpTo(long position) throws IOException {
        while (passed < position && !held.isEmpty()) {
            ByteBuffer next = held.getFirst();
            int length = (int) Math.min(next.remaining(), position - passed);
            pass(next.array(), next.arrayOffset() + next.position(), length);
            if (!next.position(next.position() + length).hasRemaining()) {
                held.removeFirst();
            }
        }
        return out;
    }

    void releaseRest() throws IOException {
        releaseUpTo(Long.MAX_VALUE).flush();
    }

    private void pass(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        passed += length;
    }
}
