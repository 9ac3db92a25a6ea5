package dev.tracevault.ingest.input;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;

/**
 * An input as it was when it was first ingested, although it may have grown or been touched since.
 *
 * @param date stands for the file's date, from which a log's year is inferred
 * @param maxBytes where the content ends, at the latest
 */
public record EarlierInput(Input input, Instant date, long maxBytes) implements Input {
    @Override
    public String name() {
        return input.name();
    }

    @Override
    public String fullName() {
        return input.fullName();
    }

    @Override
    public long storedBytes() {
        return input.storedBytes();
    }

    @Override
    public Optional<Instant> modified() {
        return Optional.of(date);
    }

    @Override
    public Optional<PinnedFile> file() {
        return maxBytes == Long.MAX_VALUE ? input.file() : Optional.empty();
    }

    @Override
    public boolean isRepeatable() {
        return input.isRepeatable();
    }

    @Override
    public byte[] head() throws IOException {
        byte[] head = input.head();
        return head.length > maxBytes ? Arrays.copyOf(head, (int) maxBytes) : head;
    }

    @Override
    public InputStream original() throws IOException {
        return input.original();
    }

    @Override
    public OpenContent open(LongConsumer progress) throws IOException {
        OpenContent content = input.open(progress);
        if (maxBytes == Long.MAX_VALUE) {
            return content;
        }
        content.expectPrefixes(List.of(maxBytes));
        return new Prefix(content, maxBytes);
    }

    private record Prefix(OpenContent content, long bytes) implements OpenContent {
        @Override
        public long size() {
            return content.size() == UNKNOWN_SIZE ? UNKNOWN_SIZE : Math.min(content.size(), bytes);
        }

        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            return position >= bytes
                    ? -1
                    : content.read(position, into, offset, (int) Math.min(length, bytes - position));
        }

        @Override
        public void expectPrefixes(Collection<Long> sizes) {
            content.expectPrefixes(sizes);
        }

        @Override
        public Optional<Fingerprint> prefix(long size, Executor executor) {
            return size > bytes ? Optional.empty() : content.prefix(size, executor);
        }

        @Override
        public Fingerprint whole(Executor executor) {
            return content.prefix(bytes, executor).orElseGet(() -> content.whole(executor));
        }

        @Override
        public void close() throws IOException {
            content.close();
        }
    }
}
