package dev.tracevault.ingest.input;

import dev.tracevault.model.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongConsumer;

/** A file or a pipe, which may be sealed and compressed. */
public interface Input {
    /** How much of the start is used to recognise an input. */
    int HEAD_BYTES = 64 << 10;

    /** The name as the user gave it. */
    String name();

    /** The name to store, which means the same from any folder. */
    String fullName();

    /** The size before decompression, or {@link Content#UNKNOWN_SIZE}. */
    long storedBytes();

    /** The size after decompression past which reading throws {@link OversizeException}. */
    default long maxContentBytes() {
        return Long.MAX_VALUE;
    }

    /** When it was last written, if it is a file. */
    Optional<Instant> modified() throws IOException;

    /** The file that holds the input's bytes; empty for a pipe or a copy. */
    default Optional<PinnedFile> file() {
        return Optional.empty();
    }

    /** Whether {@link #open} works more than once. */
    boolean isRepeatable();

    /** The first {@link #HEAD_BYTES} of the content, or all that there is. */
    byte[] head() throws IOException;

    /** The bytes as the user knows them: unsealed, but still compressed. */
    InputStream original() throws IOException;

    /** Reads the whole input, only to throw {@link OversizeException} if it expands too much. */
    default void decompressToNowhere() throws IOException {
        try (InputStream plain = PlainStream.of(original())) {
            plain.transferTo(OutputStream.nullOutputStream());
        }
    }

    /**
     * Opens the content at its start. {@code progress} is told, from any thread, how many more stored bytes were read.
     */
    OpenContent open(LongConsumer progress) throws IOException;
}
