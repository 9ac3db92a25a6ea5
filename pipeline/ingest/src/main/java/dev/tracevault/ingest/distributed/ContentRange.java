package dev.tracevault.ingest.distributed;

import dev.tracevault.model.Content;
import java.io.IOException;

/** A range of some content, read as if it were the whole. The content must allow reads at any position. */
record ContentRange(Content whole, long from, long to) implements Content {
    @Override
    public long size() {
        return to - from;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) throws IOException {
        return position >= size()
                ? -1
                : whole.read(from + position, into, offset, (int) Math.min(length, size() - position));
    }
}
