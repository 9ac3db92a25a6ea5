package dev.tracevault.ingest.input;

import dev.tracevault.model.Content;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealedHeader;
import dev.tracevault.seal.internal.UnsealingStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** Standard input, a named pipe or a device. */
final class PipeInput implements Input {
    /** No decompressor reads this much before it has given the input's head. */
    private static final int MAX_REWIND_BYTES = 2 * Expansion.MAX_BYTES_WITHOUT_OUTPUT;

    private final String name;
    private final InputStream stored;
    private final KeyRing keys;
    private final int threads;
    private final long maxContentBytes;
    private @Nullable InputStream original;
    private byte[] head = {};
    private @Nullable Exception failure;

    PipeInput(String name, InputStream stored, KeyRing keys, int threads) {
        this(name, stored, keys, threads, Long.MAX_VALUE);
    }

    PipeInput(String name, InputStream stored, KeyRing keys, int threads, long maxContentBytes) {
        this.maxContentBytes = maxContentBytes;
        this.name = name;
        this.stored = stored;
        this.keys = keys;
        this.threads = threads;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String fullName() {
        return name;
    }

    @Override
    public long storedBytes() {
        return Content.UNKNOWN_SIZE;
    }

    @Override
    public long maxContentBytes() {
        return maxContentBytes;
    }

    @Override
    public Optional<Instant> modified() {
        return Optional.empty();
    }

    @Override
    public boolean isRepeatable() {
        return false;
    }

    @Override
    public byte[] head() throws IOException {
        original();
        return head;
    }

    @Override
    public InputStream original() throws IOException {
        // Bytes were taken from the pipe before it failed, so a second try would start in the middle.
        if (failure instanceof IOException checked) {
            throw checked;
        }
        if (failure instanceof OversizeException oversize) {
            throw oversize;
        }
        if (original == null) {
            try {
                original = readHeadAndRewind();
            } catch (IOException | OversizeException e) {
                failure = e;
                throw e;
            }
        }
        return original;
    }

    @Override
    public OpenContent open(LongConsumer progress) throws IOException {
        return new StreamContent(new CountedStream(PlainStream.of(original()), progress), maxContentBytes);
    }

    private InputStream readHeadAndRewind() throws IOException {
        InputStream rewindable = new BufferedInputStream(unsealed());
        rewindable.mark(MAX_REWIND_BYTES);
        try (PlainStream plain = PlainStream.of(CloseShieldInputStream.wrap(rewindable))) {
            head = plain.readHead();
        }
        rewindable.reset();
        rewindable.mark(0);
        return rewindable;
    }

    private InputStream unsealed() throws IOException {
        PushbackInputStream in = new PushbackInputStream(stored, SealedHeader.MAGIC_BYTES);
        byte[] start = in.readNBytes(SealedHeader.MAGIC_BYTES);
        in.unread(start);
        return SealedHeader.isAtStartOf(start) ? UnsealingStream.open(in, keys, threads) : in;
    }
}
