package dev.tracevault.ingest.distributed;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** An input as the driver sees it. Only its head is read here; tasks report the checksums that make its fingerprint. */
final class SharedInput implements Input {
    /** The checksums of a split's chunks. The last checksum covers whatever follows the last whole chunk. */
    record Sums(long bytes, List<Long> ofChunks) implements Serializable {
        static Sums of(Content content, long from, long to) throws IOException {
            InputStream in = new ContentStream(
                    content.size() == Content.UNKNOWN_SIZE
                            ? content
                            : new ContentRange(content, from, Math.min(to, content.size())));
            byte[] chunk = new byte[Fingerprint.CHUNK_BYTES];
            List<Long> sums = new ArrayList<>();
            long bytes = 0;
            int count;
            do {
                count = fill(in, chunk, (int) Math.min(chunk.length, to - from - bytes));
                sums.add(ChunkSum.of(chunk, 0, count));
                bytes += count;
            } while (count == chunk.length);
            return new Sums(bytes, sums);
        }

        /** Damaged compression ends the content, as it does locally. The decoder reports it. */
        private static int fill(InputStream in, byte[] chunk, int wanted) {
            int length = 0;
            try {
                for (int count = 0; count >= 0 && length < wanted; length += Math.max(count, 0)) {
                    count = in.read(chunk, length, wanted - length);
                }
                return length;
            } catch (IOException e) {
                return length;
            }
        }
    }

    final SharedFile file;

    private final Input local;
    private final Cluster cluster;
    private long size;
    private long[] chunkSums = {};

    SharedInput(Input local, SharedFile file, Cluster cluster) {
        this.local = local;
        this.file = file;
        this.cluster = cluster;
    }

    /** Takes the checksums of all the input's splits, in order. */
    void setSums(List<Sums> splits) {
        size = splits.stream().mapToLong(Sums::bytes).sum();
        Stream<Long> whole = splits.stream()
                .flatMap(split -> split.ofChunks().subList(0, split.ofChunks().size() - 1).stream());
        chunkSums = Stream.concat(whole, Stream.of(lastOf(splits.get(splits.size() - 1))))
                .mapToLong(Long::longValue)
                .toArray();
    }

    @Override
    public String name() {
        return local.name();
    }

    @Override
    public String fullName() {
        return local.fullName();
    }

    @Override
    public long storedBytes() {
        return local.storedBytes();
    }

    @Override
    public Optional<Instant> modified() throws IOException {
        return local.modified();
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public byte[] head() throws IOException {
        return local.head();
    }

    @Override
    public InputStream original() throws IOException {
        return local.original();
    }

    @Override
    public OpenContent open(LongConsumer progress) {
        return new OpenContent() {
            @Override
            public void expectPrefixes(Collection<Long> sizes) {}

            @Override
            public Optional<Fingerprint> prefix(long bytes, Executor executor) {
                return bytes > size ? Optional.empty() : Optional.of(fingerprint(bytes));
            }

            @Override
            public Fingerprint whole(Executor executor) {
                progress.accept(storedBytes());
                return fingerprint(size);
            }

            @Override
            public long size() {
                return size;
            }

            @Override
            public int read(long position, byte[] into, int offset, int length) {
                throw new IllegalStateException("only tasks read the content");
            }

            @Override
            public void close() {}
        };
    }

    private Fingerprint fingerprint(long bytes) {
        int chunks = (int) (bytes / Fingerprint.CHUNK_BYTES);
        long tail = chunkSums[chunks];
        if (bytes < size) {
            FileSplit split = new FileSplit(
                    file, file.isCompressed() ? 0 : (long) chunks * Fingerprint.CHUNK_BYTES, bytes, List.of());
            tail = lastOf(
                    cluster.survey(List.of(split), (input, content, part) -> Sums.of(content, part.from(), part.to()))
                            .get(0));
        }
        return Fingerprint.of(bytes, LongStream.concat(Arrays.stream(chunkSums, 0, chunks), LongStream.of(tail)));
    }

    private static long lastOf(Sums sums) {
        return sums.ofChunks().get(sums.ofChunks().size() - 1);
    }
}
