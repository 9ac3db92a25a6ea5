package dev.tracevault.ingest.spread;

import dev.tracevault.model.Content;
import java.io.IOException;

/** A range of content that can be read anywhere, as content of its own. */
record Slice(Content whole, long from, long to) implements Content {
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
