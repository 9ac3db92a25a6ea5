package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.Content;
import dev.tracevault.text.LineBlocks;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Deals a log's lines into smaller logs, so that each host's lines stay together and in order. Reading those gives the
 * rows that reading the whole would, once their clocks know each host's first day.
 */
public final class HostShares {
    /**
     * What the lines of a stretch of a log add up to.
     *
     * @param oldBytes for each share, how much of it the vault holds already
     * @param landmarks the entries from which a clock learns all that it would from every line
     * @param damage why reading stopped early, if it did
     */
    public record Survey(
            long newLines,
            List<Long> oldBytes,
            List<Entry> landmarks,
            long endOffset,
            @Nullable String damage) implements Serializable {}

    private final LineBlocks blocks;
    private final LineParser parser = new LineParser();
    private final int shares;
    private final int untimedShare;
    private boolean ended;

    /** Lines without a time go with those of {@code firstHost}, so that a title is still followed by the first entry. */
    public HostShares(Content lines, int shares, String firstHost) {
        this.blocks = new LineBlocks(lines, LogReader.DEFAULT_BLOCK_BYTES, LineParser.MAX_CHARACTERS);
        this.shares = shares;
        this.untimedShare = Math.floorMod(firstHost.hashCode(), shares);
    }

    /** {@code startOffset} counts from the start of these lines, and may lie outside them. */
    public Survey survey(long startOffset) {
        Landmarks landmarks = new Landmarks();
        long[] oldBytes = new long[shares];
        blocks.readUpTo(
                Math.max(0, startOffset),
                block -> deal(block, landmarks, (share, line) -> oldBytes[share] += line.getBytes(UTF_8).length));
        AtomicInteger begunBytes = new AtomicInteger(blocks.unfinished().getBytes(UTF_8).length);
        AtomicLong newLines = new AtomicLong();
        BiConsumer<Integer, String> count = (share, line) -> {
            int begun = begunBytes.getAndSet(0);
            oldBytes[share] += begun;
            newLines.addAndGet(line.getBytes(UTF_8).length > begun + 1 || begun == 0 ? 1 : 0);
        };
        while (read(landmarks, count)) {
            // Until the end.
        }
        IOException failure = blocks.failure();
        return new Survey(
                newLines.get(),
                LongStream.of(oldBytes).boxed().toList(),
                landmarks.finish(),
                failure == null ? blocks.position() : blocks.linesEnd(),
                failure == null ? null : "at offset " + blocks.linesEnd() + ", " + failure.getMessage());
    }

    /** Gives some more lines, with their ends, to their shares. False once there are no more. */
    public boolean read(BiConsumer<Integer, String> out) {
        return read(entry -> {}, out);
    }

    private boolean read(Consumer<Entry> entries, BiConsumer<Integer, String> out) {
        if (ended) {
            return false;
        }
        long before = blocks.position();
        blocks.readUpTo(before + 4L * LogReader.DEFAULT_BLOCK_BYTES, block -> deal(block, entries, out));
        ended = blocks.position() == before;
        if (ended && blocks.failure() == null && !blocks.unfinished().isEmpty()) {
            out.accept(shareOf(parser.parseUnfinished(blocks.unfinished()), entries), blocks.unfinished());
        }
        return true;
    }

    private void deal(String block, Consumer<Entry> entries, BiConsumer<Integer, String> out) {
        for (int start = 0; start < block.length(); ) {
            String line = block.substring(start, block.indexOf('\n', start) + 1);
            out.accept(shareOf(parser.parse(line), entries), line);
            start += line.length();
        }
    }

    private int shareOf(Line line, Consumer<Entry> entries) {
        Entry entry = line.entry();
        if (entry == null) {
            return untimedShare;
        }
        entries.accept(entry);
        return Math.floorMod(entry.host().hashCode(), shares);
    }
}
