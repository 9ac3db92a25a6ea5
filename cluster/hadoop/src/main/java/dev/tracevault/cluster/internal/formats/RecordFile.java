package dev.tracevault.cluster.internal.formats;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.FileInput;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Content;
import dev.tracevault.seal.internal.PartCache;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/**
 * A file of records, unsealed and decompressed if necessary. Scanners treat any failure to read as damage, so this
 * class remembers failures of the storage itself: a lost DataNode must not be mistaken for the end of a capture.
 */
final class RecordFile implements Closeable {
    /** Enough for the longest NetFlow datagram and the start of the next. */
    private static final int HEAD_BYTES = 64 << 10;

    private final RandomInput original;
    private final List<OpenContent> opened = new ArrayList<>();
    private @Nullable IOException failure;

    private RecordFile(RandomInput original) {
        this.original = original;
    }

    /** The result owns {@code stored}, and closes it. */
    static RecordFile open(StoredFile stored, @Nullable Credentials credentials) throws IOException {
        try {
            return new RecordFile(stored.isSealed() ? new PartCache(SealedKeys.open(stored, credentials), 1) : stored);
        } catch (IOException e) {
            stored.close();
            throw e;
        }
    }

    boolean isCompressed() throws IOException {
        return newContent().size() == Content.UNKNOWN_SIZE;
    }

    /** Returns empty if the file is empty. */
    <V> Optional<RecordScanner<V>> scanner(RecordScanner.Opener<V> opener, SyncPoint from) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        try {
            InputStream start = new ContentStream(newContent());
            byte[] piece = new byte[HEAD_BYTES];
            for (int count; head.size() < HEAD_BYTES && (count = start.read(piece)) >= 0; ) {
                head.write(piece, 0, count);
            }
        } catch (IOException e) {
            // Damaged content is ignored here, because the scanner will report it after the records before it.
            if (failure != null || head.size() == 0) {
                throw e;
            }
        }
        return head.size() == 0 ? Optional.empty() : Optional.of(opener.open(head.toByteArray(), newContent(), from));
    }

    /** Throws the exception, if any, that prevented the stored bytes from being read or authenticated. */
    void requireReadable() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        try (original) {
            for (OpenContent content : opened) {
                content.close();
            }
        }
    }

    private Content newContent() throws IOException {
        OpenContent content = FileInput.contentOf(new FailureRecordingInput(), bytes -> {});
        opened.add(content);
        return content;
    }

    private final class FailureRecordingInput implements RandomInput {
        @Override
        public long size() {
            return original.size();
        }

        @Override
        public void readFully(long position, byte[] into, int offset, int length) throws IOException {
            try {
                original.readFully(position, into, offset, length);
            } catch (IOException e) {
                failure = e;
                throw e;
            }
        }

        @Override
        public void close() {}
    }
}
