package dev.tracevault.ingest.distributed;

import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.FileMarks;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.input.PinnedFile;
import dev.tracevault.io.FileErrors;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import java.io.IOException;
import java.io.Serializable;

/**
 * An input as tasks open it, up to the size that it had when the ingest began.
 *
 * @param bytes the size of the original, which is unsealed but still compressed
 * @param marks checksums by which a task notices a rotation, and finds the file under its new name
 */
public record SharedFile(String place, long bytes, boolean isSealed, boolean isCompressed, FileMarks marks)
        implements Serializable {
    RandomInput openStored() throws IOException {
        return PinnedFile.withMarks(Places.of(place), marks).open();
    }

    /**
     * Opens the content. Damaged compression is reported as it is locally. A failure to read the file is unchecked
     * instead: it must fail the task, which is then retried, rather than look like the end of the input.
     */
    OpenContent open(LentFileKeys keys) {
        try {
            return FileInput.contentOf(openOriginal(keys), count -> {});
        } catch (IOException e) {
            throw FileErrors.cannot("read, on every machine of the cluster,", Places.of(place), e);
        }
    }

    /** The file as a decoder sees it. Nothing is opened until the decoder asks. */
    Input asInput(LentFileKeys keys) {
        return FileInput.named(place, bytes, () -> openOriginal(keys));
    }

    /** Whether a few bytes from anywhere in it are cheap to get. */
    boolean isCheapToSeek() {
        return !isSealed && !isCompressed;
    }

    private RandomInput openOriginal(LentFileKeys keys) throws IOException {
        RandomInput stored = openStored();
        RandomInput original = isSealed ? new PartCache(SealedFile.open(stored, keys.ring()), 1) : stored;
        return new RandomInput() {
            @Override
            public long size() {
                return bytes;
            }

            @Override
            public void readFully(long position, byte[] into, int offset, int length) {
                try {
                    original.readFully(position, into, offset, length);
                } catch (IOException e) {
                    throw FileErrors.cannot("read", Places.of(place), e);
                }
            }

            @Override
            public void close() throws IOException {
                original.close();
            }
        };
    }
}
