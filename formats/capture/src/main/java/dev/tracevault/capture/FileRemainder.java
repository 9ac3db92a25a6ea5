package dev.tracevault.capture;

import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.Split;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Content;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The packets of a file that come after the next file's start. They have been counted already. Those of one split are
 * in memory; the others are read again when their turn comes.
 */
final class FileRemainder {
    private static final int SKIP_BYTES = 64 << 10;

    private final Reopener file;
    private final SplitPool splits;
    private final int splitBytes;
    private final FilePosition position;
    private Reopener.@Nullable Opened opened;
    private Split split;
    private int index;
    private long packets;
    private long capNanos;

    /**
     * The remainder starts with the packet at {@code offset}, which is in the split. {@code position} is the file's
     * position after that split.
     */
    FileRemainder(Reopener file, Split split, long offset, FilePosition position, SplitPool splits, int splitBytes) {
        this.file = file;
        this.split = split;
        this.position = position;
        this.splits = splits;
        this.splitBytes = splitBytes;
        while (split.packets().get(index).offset < offset) {
            index++;
        }
    }

    /** Sets the two values that are known only when the whole file has been read. */
    void setEnd(long packetsInFile, long maxMergeNanos) {
        packets = packetsInFile;
        capNanos = maxMergeNanos;
    }

    Packet head() {
        return split.packets().get(index);
    }

    long mergeNanos() {
        return Math.min(head().mergeNanos, capNanos);
    }

    /** Moves on once the head has been passed to the consumer. Returns false at the end. */
    boolean advance() {
        for (index++; index == split.packets().size(); index = 0) {
            if (position.packetCount >= packets) {
                splits.release(split);
                return false;
            }
            readNextSplit();
        }
        return true;
    }

    void close() {
        try {
            if (opened != null) {
                opened.closer().close();
                opened = null;
            }
        } catch (IOException e) {
            throw cannotReread(String.valueOf(e.getMessage()));
        }
    }

    private void readNextSplit() {
        Boundary start = split.next();
        // The file may have grown since it was counted.
        int length = (int) Math.min(splitBytes, position.source.endOffset() - start.offset());
        if (split.isLast() || length <= 0) {
            throw cannotReread(Objects.requireNonNullElse(split.damage(), "it has changed"));
        }
        Split next = splits.take();
        if (opened == null) {
            next.load(openAt(start.offset()), start.offset(), length);
        } else {
            next.loadAfter(split, length);
        }
        splits.release(split);
        split = next;
        split.readFrom(start);
        for (int at = 0; at < split.packets().size(); at++) {
            position.advance(split.packets().get(at));
        }
    }

    private Content openAt(long offset) {
        try {
            opened = file.open();
            Content content = opened.content();
            if (content.size() == Content.UNKNOWN_SIZE) {
                byte[] skipped = new byte[SKIP_BYTES];
                for (long at = 0; at < offset; ) {
                    int count = content.read(at, skipped, 0, (int) Math.min(skipped.length, offset - at));
                    if (count < 0) {
                        throw cannotReread("it has changed");
                    }
                    at += count;
                }
            }
            return content;
        } catch (IOException e) {
            throw cannotReread(String.valueOf(e.getMessage()));
        }
    }

    private TracevaultException cannotReread(String reason) {
        return new TracevaultException(
                "cannot read " + file.name() + " again, to merge it with a capture that it overlaps: " + reason
                        + ". Nothing was committed; run the command again");
    }
}
