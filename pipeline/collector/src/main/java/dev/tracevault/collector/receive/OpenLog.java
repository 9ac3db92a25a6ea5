package dev.tracevault.collector.receive;

import static dev.tracevault.collector.receive.LogPosition.SUMMED_BYTES;

import dev.tracevault.filesystem.BulkInputStream;
import dev.tracevault.ingest.input.Decompression;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One file of a followed log, plain or compressed, read through one handle whatever becomes of its name. */
final class OpenLog implements Closeable {
    private static final int BATCH_BYTES = 512 << 10;

    /**
     * The slot that a file's content belongs to.
     *
     * @param isShorter whether the file ends before the slot's position, as does a copy that was made before the last
     *     lines came
     */
    record Match(int slot, boolean isShorter) {
        static final Match UNKNOWN = new Match(LogPositions.NONE, false);
    }

    /** {@code hasRest} says that a last line without a line end was left unread. */
    record Progress(int slot, boolean hasRest) {}

    private final FileChannel channel;
    private final @Nullable Object key;
    private byte[] head = new byte[0];
    private boolean isCompressed;
    private long seenBytes;
    private long grewNanos = System.nanoTime();

    private OpenLog(FileChannel channel, @Nullable Object key) {
        this.channel = channel;
        this.key = key;
    }

    /** Throws {@link NoSuchFileException} also if the name now belongs to a file with another key. */
    static OpenLog open(Path file, @Nullable Object key) throws IOException {
        FileChannel channel = FileChannel.open(file);
        try {
            if (!Objects.equals(key, keyOf(file))) {
                throw new NoSuchFileException(file.toString());
            }
            return new OpenLog(channel, key);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static @Nullable Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    boolean hasKey(@Nullable Object other) {
        return Objects.equals(key, other);
    }

    /** How long its size has been the same, as far as calls of this method have seen. */
    Duration quietTime() throws IOException {
        if (channel.size() != seenBytes) {
            seenBytes = channel.size();
            grewNanos = System.nanoTime();
        }
        return Duration.ofNanos(System.nanoTime() - grewNanos);
    }

    /** Reads the first bytes of its content afresh. The methods below work on the content that began so. */
    byte[] readHead() throws IOException {
        isCompressed = false;
        head = read(0, SUMMED_BYTES);
        if (Decompression.isCompressed(head)) {
            isCompressed = true;
            head = read(0, SUMMED_BYTES);
        }
        return head;
    }

    /** Null if the content is shorter. */
    @Nullable
    LogPosition positionAt(long offset) throws IOException {
        byte[] tail = tailAt(offset);
        return tail == null ? null : LogPosition.of(offset, head, tail);
    }

    @Nullable
    LogPosition endPosition() throws IOException {
        return isCompressed && head.length == SUMMED_BYTES
                ? LogPosition.of(LogPosition.END, head, new byte[0])
                : positionAt(isCompressed ? head.length : channel.size());
    }

    Match findIn(LogPositions positions) throws IOException {
        Match match = Match.UNKNOWN;
        if (readHead().length > 0) {
            for (int slot : positions.beginningWith(head)) {
                byte[] tail = tailAt(positions.get(slot).offset());
                if (tail == null) {
                    match = new Match(slot, true);
                } else if (positions.get(slot).endsWith(tail)) {
                    return new Match(slot, false);
                }
            }
        }
        return match;
    }

    /**
     * Spools the lines after the slot's position, or all of them for {@link LogPositions#NONE}.
     *
     * @param isFinished whether a last line needs no end
     */
    Progress spoolLines(LogPositions positions, int firstSlot, boolean isFinished)
            throws IOException, InterruptedException {
        int slot = firstSlot;
        long offset = slot == LogPositions.NONE ? 0 : positions.get(slot).offset();
        // Without this limit, a writer that is faster than the spool would keep the method from returning.
        long limit = isCompressed ? Long.MAX_VALUE : channel.size();
        if (head.length == 0 || offset >= limit) {
            return new Progress(slot, false);
        }
        // The buffer holds the last bytes that were spooled, up to `start`, and then those that wait, up to `end`.
        byte[] buffer = new byte[SUMMED_BYTES + BATCH_BYTES];
        int start = (int) Math.min(SUMMED_BYTES, offset);
        int end = 0;
        try (InputStream in = streamFrom(offset - start)) {
            while (offset < limit) {
                int count = in.read(buffer, end, buffer.length - end);
                end += Math.max(count, 0);
                int cut = end;
                while (cut > start && buffer[cut - 1] != '\n') {
                    cut--;
                }
                if (cut <= start && (end == buffer.length || (count < 0 && (isFinished || isCompressed)))) {
                    cut = end;
                }
                if (cut <= start) {
                    if (count < 0) {
                        break;
                    }
                    continue;
                }
                if (wasTruncated()) {
                    break;
                }
                if (offset < SUMMED_BYTES && cut > head.length) {
                    head = Arrays.copyOf(buffer, Math.min(SUMMED_BYTES, cut));
                }
                offset += cut - start;
                byte[] tail = Arrays.copyOfRange(buffer, Math.max(0, cut - SUMMED_BYTES), cut);
                slot = positions.advance(slot, LogPosition.of(offset, head, tail), withoutHole(buffer, start, cut));
                System.arraycopy(buffer, cut - tail.length, buffer, 0, tail.length + end - cut);
                end = tail.length + end - cut;
                start = tail.length;
            }
        }
        return new Progress(slot, end > start);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    /** A program that does not append writes at its old offset after a truncation, which leaves zeros before its line. */
    private static ByteBuffer withoutHole(byte[] buffer, int start, int end) {
        int first = start;
        while (first < end && buffer[first] == 0) {
            first++;
        }
        return ByteBuffer.wrap(buffer, first, end - first);
    }

    private boolean wasTruncated() throws IOException {
        return !isCompressed && !Arrays.equals(head, read(0, head.length));
    }

    private byte @Nullable [] tailAt(long offset) throws IOException {
        if (offset == LogPosition.END) {
            return null;
        }
        int length = (int) Math.min(SUMMED_BYTES, offset);
        byte[] tail = read(offset - length, length);
        return tail.length == length ? tail : null;
    }

    private byte[] read(long offset, int maxLength) throws IOException {
        try (InputStream in = streamFrom(offset)) {
            return in.readNBytes(maxLength);
        }
    }

    /** The stream ends wherever the file ends at each read, since a log may grow or shrink meanwhile. */
    private InputStream storedFrom(long offset) {
        return new BulkInputStream() {
            private long position = offset;

            @Override
            protected int readSome(byte[] into, int start, int length) throws IOException {
                int count = channel.read(ByteBuffer.wrap(into, start, length), position);
                position += Math.max(count, 0);
                return count;
            }
        };
    }

    private InputStream streamFrom(long offset) throws IOException {
        if (!isCompressed) {
            return storedFrom(offset);
        }
        InputStream content = Decompression.open(storedFrom(0));
        try {
            for (long left = offset; left > 0 && content.read() >= 0; ) {
                left -= 1 + content.skip(left - 1);
            }
            return content;
        } catch (IOException | RuntimeException e) {
            content.close();
            throw e;
        }
    }
}
