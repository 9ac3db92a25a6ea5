package dev.tracevault.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Content;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads content in order, and cuts it into blocks of whole lines. */
public final class LineBlocks {
    /** A block of this size, with what is parsed from it, fits in a core's cache. */
    private static final int TEXT_BYTES = 64 << 10;

    private final Content content;

    private final int blockBytes;

    /**
     * This is more than the longest allowed line takes in UTF-8, so a line that is cut to this length is still seen to
     * be too long.
     */
    private final int maxLineBytes;

    /** Between blocks, this buffer starts with the unfinished line. */
    private final byte[] bytes;

    private int unfinishedBytes;
    private long position;
    private long linesEnd;
    private @Nullable IOException failure;

    public LineBlocks(Content content, int blockBytes, int maxLineCharacters) {
        this.maxLineBytes = 4 * maxLineCharacters;
        this.content = content;

        this.blockBytes = blockBytes;
        this.bytes = new byte[maxLineBytes + blockBytes];
    }

    /** Gives the consumer the lines that end by the offset. */
    public void readUpTo(long offset, Consumer<String> blocks) {
        for (long before = -1; position > before; ) {
            before = position;
            readBlock(offset, blocks);
        }
    }

    /** What has been read since the last line end. */
    public String unfinished() {
        return new String(bytes, 0, unfinishedBytes, UTF_8);
    }

    public long position() {
        return position;
    }

    /** The offset after the last line end. */
    public long linesEnd() {
        return linesEnd;
    }

    /** Why reading stopped early, if it did. */
    @Nullable
    public IOException failure() {
        return failure;
    }

    private void readBlock(long limit, Consumer<String> blocks) {
        // Content is quickest when asked for aligned blocks.
        int wanted = (int) Math.min(blockBytes - position % blockBytes, limit - position);
        int length = fill(unfinishedBytes, unfinishedBytes + wanted);
        int end = length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        if (end > 0) {
            linesEnd = position - (length - end);
        }
        int next = end;
        while (next < length && bytes[next] == 0) { // A hole in the file must not crowd out the line after it.
            next++;
        }
        deliver(end, blocks);
        unfinishedBytes = Math.min(length - next, maxLineBytes);
        System.arraycopy(bytes, next, bytes, 0, unfinishedBytes);
    }

    private void deliver(int end, Consumer<String> blocks) {
        for (int start = 0; start < end; ) {
            int stop = Math.min(end, start + TEXT_BYTES);
            while (bytes[stop - 1] != '\n') {
                stop++;
            }
            blocks.accept(new String(bytes, start, stop - start, UTF_8));
            start = stop;
        }
    }

    private int fill(int from, int to) {
        int length = from;
        try {
            while (length < to && failure == null) {
                int count = content.read(position, bytes, length, to - length);
                if (count < 0) {
                    break;
                }
                length += count;
                position += count;
            }
        } catch (IOException e) {
            failure = e;
        }
        return length;
    }
}
