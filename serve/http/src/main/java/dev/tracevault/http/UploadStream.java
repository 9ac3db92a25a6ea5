package dev.tracevault.http;

import dev.tracevault.filesystem.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/**
 * The body of an upload, limited in size and required to keep a minimum speed. It throws unchecked exceptions, because
 * ingest would treat an IOException as a truncated input and commit the part that it had read.
 */
final class UploadStream extends BulkInputStream {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final long MIN_BYTES_PER_SECOND = 4096;

    private final InputStream body;
    private final long maxBytes;
    private long bytes;
    private long waitedNanos;

    UploadStream(InputStream body, long maxBytes) {
        this.body = body;
        this.maxBytes = maxBytes;
    }

    static HttpStatusException tooLarge(long maxBytes) {
        return new HttpStatusException(
                413, "an upload may have at most " + maxBytes + " bytes; split it, or raise --max-upload");
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) {
        long startNanos = System.nanoTime();
        int count;
        try {
            count = body.read(into, offset, length);
        } catch (IOException e) {
            throw new HttpStatusException(400, "the upload broke off, so nothing was committed");
        }
        waitedNanos += System.nanoTime() - startNanos;
        bytes += Math.max(count, 0);
        if (bytes > maxBytes) {
            throw tooLarge(maxBytes);
        }
        if (Duration.ofNanos(waitedNanos).minus(GRACE).toSeconds() * MIN_BYTES_PER_SECOND > bytes) {
            throw new HttpStatusException(408, "the upload is too slow, so nothing was committed");
        }
        return count;
    }
}
