package dev.tracevault.ingest.spread;

import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.FileMarks;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.input.PinnedFile;
import dev.tracevault.io.FileErrors;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.SealedFile;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;

/**
 * An input as tasks open it, up to the size that it had when the ingest began.
 *
 * @param bytes of the original: unsealed, but still compressed
 * @param marks by which a task notices a rotation, and finds the file under its new name
 */
public record SharedFile(String place, long bytes, boolean isSealed, boolean isCompressed, FileMarks marks)
        implements Serializable {
    RandomInput openStored() throws IOException {
        return PinnedFile.withMarks(Places.of(place), marks).open();
    }

    /**
     * A compressed file can only be read in order, and reports damage as it does locally. For any other, a failure is
     * unchecked: it must end the task, which is then tried again, and never pass for the end of the input.
     */
    OpenContent open(LentFileKeys keys) {
        Path path = Places.of(place);
        try {
            RandomInput stored = openStored();
            RandomInput original = isSealed ? new PartCache(SealedFile.open(stored, keys.ring()), 1) : stored;
            return FileInput.contentOf(
                    new RandomInput() {
                        @Override
                        public long size() {
                            return bytes;
                        }

                        @Override
                        public void readFully(long position, byte[] into, int offset, int length) {
                            try {
                                original.readFully(position, into, offset, length);
                            } catch (IOException e) {
                                throw FileErrors.cannot("read", path, e);
                            }
                        }

                        @Override
                        public void close() throws IOException {
                            original.close();
                        }
                    },
                    count -> {});
        } catch (IOException e) {
            throw FileErrors.cannot("read, on every machine of the cluster,", path, e);
        }
    }

    /** Whether a few bytes from anywhere in it are cheap to get. */
    boolean isCheapToSeek() {
        return !isSealed && !isCompressed;
    }
}
