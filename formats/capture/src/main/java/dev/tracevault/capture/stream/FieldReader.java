package dev.tracevault.capture.stream;

import dev.tracevault.model.Bytes;

/** Reads the fields of a binary message in turn. A read past the end gives 0 and sets {@link #overran}. */
public final class FieldReader {
    private final byte[] bytes;
    private final int end;
    private int position;
    private boolean overran;

    public FieldReader(byte[] bytes, int start, int length) {
        this.bytes = bytes;
        this.position = start;
        this.end = start + length;
    }

    public int u8() {
        return skip(1) ? Bytes.u8(bytes, position - 1) : 0;
    }

    public int u16() {
        return skip(2) ? Bytes.u16(bytes, position - 2) : 0;
    }

    /** Consumes the next bytes and returns a reader of just those. That reader is empty if too few remain. */
    public FieldReader slice(int length) {
        return skip(length) ? new FieldReader(bytes, position - length, length) : new FieldReader(bytes, end, 0);
    }

    /** Returns whether there were that many bytes. */
    public boolean skip(int count) {
        overran |= count > remaining();
        position = overran ? end : position + count;
        return !overran;
    }

    public int remaining() {
        return end - position;
    }

    public boolean overran() {
        return overran;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }
}
