package dev.tracevault.ingest.input;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** Tells a listener how many bytes pass. */
final class CountedStream extends FilterInputStream {
    private final LongConsumer listener;

    CountedStream(InputStream stream, LongConsumer listener) {
        super(stream);
        this.listener = listener;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        listener.accept(Math.max(count, 0));
        return count;
    }
}
