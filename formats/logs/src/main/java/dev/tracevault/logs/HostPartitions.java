package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.logs.format.Line;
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
 * Divides a log's lines into partitions, so that each host's lines stay together and in order. Reading the partitions
 * gives the same rows as reading the whole log, provided that their clocks are told each host's first day.
 */
public final class HostPartitions {
    /**
     * What a survey found in a part of a log.
     *
     * @param oldBytes for each partition, how many of its bytes the vault holds already
     * @param dateChanges the few entries that teach a clock as much as all the lines would
     * @param damage why reading stopped early, if it did
     */
    public record Survey(
            long newLines,
            List<Long> oldBytes,
            List<Entry> dateChanges,
            long endOffset,
            @Nullable String damage) implements Serializable {}

    private final LineBlocks blocks;
    private final LineParser parser;
    private final int partitions;
    private final int untimedPartition;
    private boolean ended;

    /** Lines without a time go with those of {@code firstHost}, so that a title is still followed by the first entry. */
    public HostPartitions(LogFormats formats, Content lines, int partitions, String firstHost) {
        this.parser = new LineParser(formats);
        this.blocks = new LineBlocks(lines, LogReader.DEFAULT_BLOCK_BYTES, LineParser.MAX_CHARACTERS);
        this.partitions = partitions;
        this.untimedPartition = Math.floorMod(firstHost.hashCode(), partitions);
    }

    /**
     * Reads all the lines. {@code startOffset} is where the new ones begin; it counts from the first line here, and may
     * lie outside them.
     */
    public Survey survey(long startOffset) {
        DateChanges dateChanges = new DateChanges();
        long[] oldBytes = new long[partitions];
        blocks.readUpTo(
                Math.max(0, startOffset),
                block -> distribute(
                        block, dateChanges, (partition, line) -> oldBytes[partition] += line.getBytes(UTF_8).length));
        AtomicInteger begunBytes = new AtomicInteger(blocks.unfinished().getBytes(UTF_8).length);
        AtomicLong newLines = new AtomicLong();
        BiConsumer<Integer, String> count = (partition, line) -> {
            int begun = begunBytes.getAndSet(0);
            oldBytes[partition] += begun;
            newLines.addAndGet(line.getBytes(UTF_8).length > begun + 1 || begun == 0 ? 1 : 0);
        };
        while (read(dateChanges, count)) {
            // Until the end.
        }
        IOException failure = blocks.failure();
        return new Survey(
                newLines.get(),
                LongStream.of(oldBytes).boxed().toList(),
                dateChanges.finish(),
                failure == null ? blocks.position() : blocks.linesEnd(),
                failure == null ? null : "at offset " + blocks.linesEnd() + ", " + failure.getMessage());
    }

    /**
     * Passes some more lines to {@code out}, each with its partition and its line end. Returns false once there are no
     * more.
     */
    public boolean read(BiConsumer<Integer, String> out) {
        return read(entry -> {}, out);
    }

    private boolean read(Consumer<Entry> entries, BiConsumer<Integer, String> out) {
        if (ended) {
            return false;
        }
        long before = blocks.position();
        blocks.readUpTo(before + 4L * LogReader.DEFAULT_BLOCK_BYTES, block -> distribute(block, entries, out));
        ended = blocks.position() == before;
        if (ended && blocks.failure() == null && !blocks.unfinished().isEmpty()) {
            out.accept(partitionOf(parser.parseUnfinished(blocks.unfinished()), entries), blocks.unfinished());
        }
        return true;
    }

    private void distribute(String block, Consumer<Entry> entries, BiConsumer<Integer, String> out) {
        for (int start = 0; start < block.length(); ) {
            String line = block.substring(start, block.indexOf('\n', start) + 1);
            out.accept(partitionOf(parser.parse(line), entries), line);
            start += line.length();
        }
    }

    private int partitionOf(Line line, Consumer<Entry> entries) {
        Entry entry = line.entry();
        if (entry == null) {
            return untimedPartition;
        }
        entries.accept(entry);
        return Math.floorMod(entry.host().hashCode(), partitions);
    }
}
