package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedHeader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A regular file, a member of an archive, or a copy that stands in for an input. */
public final class FileInput implements Input {
    /** Opens the bytes as the user knows them: unsealed, but still compressed. */
    public interface Original {
        RandomInput open() throws IOException;
    }

    private final String name;
    private final String fullName;
    private final @Nullable Instant modified;
    private final long storedBytes;
    private final @Nullable PinnedFile pinned;
    private final long maxContentBytes;
    private final Original original;

    /** Every format asks for the head, and reading it from a sealed file means decrypting a whole part. */
    private SoftReference<byte[]> head = new SoftReference<>(null);

    private FileInput(
            String name,
            String fullName,
            @Nullable Instant modified,
            long storedBytes,
            @Nullable PinnedFile pinned,
            long maxContentBytes,
            Original original) {
        this.maxContentBytes = maxContentBytes;
        this.name = name;
        this.fullName = fullName;
        this.modified = modified;
        this.storedBytes = storedBytes;
        this.pinned = pinned;
        this.original = original;
    }

    static FileInput of(Path path, PinnedFile file, KeyRing keys, int threads) {
        return new FileInput(
                path.toString(),
                path.toAbsolutePath().normalize().toString(),
                file.modified(),
                file.marks().size(),
                file,
                Long.MAX_VALUE,
                () -> {
                    RandomInput stored = file.open();
                    return SealedHeader.isAtStartOf(
                                    stored.read(0, (int) Math.min(stored.size(), SealedHeader.MAGIC_BYTES)))
                            ? new PartCache(SealedFile.open(stored, keys), threads)
                            : stored;
                });
    }

    public static FileInput named(String name, long bytes, Original original) {
        return new FileInput(name, name, null, bytes, null, Long.MAX_VALUE, original);
    }

    public static FileInput named(String name, String fullName, long bytes, Original original) {
        return new FileInput(name, fullName, null, bytes, null, Long.MAX_VALUE, original);
    }

    static FileInput member(String name, String fullName, @Nullable Instant modified, RandomInput bytes) {
        return new FileInput(name, fullName, modified, bytes.size(), null, Long.MAX_VALUE, () -> bytes);
    }

    public static FileInput copyOf(Input input, long bytes, Original copy) throws IOException {
        return new FileInput(
                input.name(),
                input.fullName(),
                input.modified().orElse(null),
                bytes,
                null,
                input.maxContentBytes(),
                copy);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String fullName() {
        return fullName;
    }

    @Override
    public long storedBytes() {
        return storedBytes;
    }

    @Override
    public Optional<Instant> modified() {
        return Optional.ofNullable(modified);
    }

    @Override
    public Optional<PinnedFile> file() {
        return Optional.ofNullable(pinned);
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public byte[] head() throws IOException {
        byte[] bytes = head.get();
        if (bytes == null) {
            try (PlainStream stream = PlainStream.of(original())) {
                bytes = stream.readHead();
            }
            head = new SoftReference<>(bytes);
        }
        return bytes;
    }

    @Override
    public InputStream original() throws IOException {
        return streamOf(original.open());
    }

    @Override
    public OpenContent open(LongConsumer progress) throws IOException {
        return contentOf(original.open(), progress, maxContentBytes);
    }

    RandomInput openOriginal() throws IOException {
        return original.open();
    }

    /** Takes over the original, and decompresses it if need be. */
    public static OpenContent contentOf(RandomInput original, LongConsumer progress) throws IOException {
        return contentOf(original, progress, Long.MAX_VALUE);
    }

    private static OpenContent contentOf(RandomInput original, LongConsumer progress, long maxDecompressedBytes)
            throws IOException {
        try {
            return Compression.of(original.read(0, (int) Math.min(original.size(), Compression.SIGNATURE_BYTES)))
                            .isEmpty()
                    ? new FileContent(original, progress)
                    : new StreamContent(
                            PlainStream.of(new CountedStream(streamOf(original), progress)), maxDecompressedBytes);
        } catch (IOException e) {
            original.close();
            throw e;
        }
    }

    private static InputStream streamOf(RandomInput input) {
        return new FilterInputStream(input.streamFrom(0)) {
            @Override
            public void close() throws IOException {
                input.close();
            }
        };
    }
}
