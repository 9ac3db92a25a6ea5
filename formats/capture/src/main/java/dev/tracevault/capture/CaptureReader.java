package dev.tracevault.capture;

import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.framing.Framing;
import dev.tracevault.capture.framing.Split;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.capture.packet.FragmentJoiner;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads captures as one stream of packets, merging those that overlap in time.
 *
 * <p>A file is read in splits on every thread. Where a record starts inside a split can only be guessed, so each split
 * is checked in order: it must start exactly where the one before it ended, or it is read again from there.
 */
public final class CaptureReader {
    /**
     * Large enough that a thread gets several packets of a conversation while its state is in the processor's cache.
     */
    public static final int DEFAULT_SPLIT_BYTES = 2 << 20;

    /** Extra splits in flight, which let the analyzer's other threads go on while one is busy writing rows. */
    private static final int SPARE_SPLITS = 4;

    private static final int MAX_SPLITS_AHEAD = 16;

    /** Smaller than the default, because each of many overlapping files holds a split in memory. */
    private static final int MAX_MERGED_SPLIT_BYTES = 512 << 10;

    private record GuessedSplit(Split split, CompletableFuture<?> done) {}

    private final Executor executor;
    private final int splitsAhead;
    private final int splitBytes;
    private final PacketSequencer sequencer;
    private final SplitPool splits;
    private final FileMerger merger;
    private final FragmentJoiner fragments;
    private final Consumer<Packet> out;
    private DropCounts drops = new DropCounts(0);

    public CaptureReader(Executor executor, int threads, int splitBytes, PacketConsumer consumer) {
        this.executor = executor;
        this.splitsAhead = threads == 1 ? 1 : Math.min(2 * threads, MAX_SPLITS_AHEAD);
        this.splitBytes = splitBytes;
        this.splits = new SplitPool(consumer, splitsAhead + SPARE_SPLITS);
        this.out = consumer::accept;
        this.fragments = new FragmentJoiner(consumer.dropsCopies());
        this.merger = new FileMerger(
                packet -> fragments.accept(packet, out), splits, Math.min(splitBytes, MAX_MERGED_SPLIT_BYTES));
        this.sequencer = PacketSequencer.leavingFragments(merger::accept, 0);
    }

    /** Reads a capture without merging it with any later one. */
    public void read(Source source, CaptureFormat format, Content content) {
        read(source, format, content, source);
    }

    /** Reads a capture without merging it, and notes the dropped packets that it reports in {@code losses}. */
    public void read(Source source, CaptureFormat format, Content content, Source losses) {
        readAll(source, format, content, losses, MergeOrder.Start.ALONE, null);
    }

    /**
     * Reads one of several captures, which come in the order of their starts. When this returns, the source has its
     * record count and end offset, and the content is no longer needed. The capture's last packets may still be with
     * the consumer, or waiting for those of later captures.
     */
    public void read(Source source, CaptureFormat format, Content content, MergeOrder.Start start, Reopener reopener) {
        readAll(source, format, content, source, start, reopener);
    }

    /** Ends the stream, and waits for the consumer. */
    public void finish() {
        try {
            merger.finish();
        } catch (RuntimeException e) {
            merger.abandon();
            throw e;
        }
        fragments.finish(out);
        splits.awaitConsumer();
    }

    private void readAll(
            Source source,
            CaptureFormat format,
            Content content,
            Source losses,
            MergeOrder.Start start,
            @Nullable Reopener reopener) {
        try {
            merger.begin(source, start, reopener);
            sequencer.resume(source, 0, start.nanos());
            drops = new DropCounts(losses.startOffset());
            Split split = splits.take();
            split.load(content, 0, splitBytes);
            split.readFrom(format.start());
            deliver(split, source);
            if (content.size() == Content.UNKNOWN_SIZE) {
                readInOrder(split, source);
            } else if (!split.isLast()) {
                readInParallel(split.next(), content, source);
            }
            drops.noteIn(losses);
            merger.endFile(sequencer.position());
        } catch (RuntimeException e) {
            merger.abandon();
            throw e;
        }
    }

    private void readInOrder(Split first, Source source) {
        Split previous = first;
        while (!previous.isLast()) {
            Boundary boundary = previous.next();
            Split split = splits.take();
            split.loadAfter(previous, splitBytes);
            split.readFrom(boundary);
            deliver(split, source);
            previous = split;
        }
    }

    private void readInParallel(Boundary start, Content content, Source source) {
        Deque<GuessedSplit> guessing = new ArrayDeque<>();
        Boundary verified = start;
        long nextOffset = splitBytes;
        boolean ended = false;
        while (!ended) {
            for (; guessing.size() < splitsAhead && nextOffset <= content.size(); nextOffset += splitBytes) {
                guessing.add(guess(content, nextOffset, verified.framing()));
            }
            Split split = finished(guessing.remove());
            if (verified.offset() >= split.limit()) { // One record spans the whole split.
                splits.releaseUnused(split);
                continue;
            }
            if (!split.startsAt(verified)) {
                split.load(content, verified.offset(), Math.toIntExact(split.limit() - verified.offset()));
                split.readFrom(verified);
            }
            verified = split.next();
            ended = split.isLast();
            deliver(split, source);
        }
        guessing.forEach(guessed -> guessed.done().join());
    }

    private GuessedSplit guess(Content content, long offset, Framing framing) {
        Split split = splits.take();
        Runnable work = () -> {
            split.load(content, offset, splitBytes);
            split.readFromGuess(framing);
        };
        return new GuessedSplit(split, CompletableFuture.runAsync(work, executor));
    }

    private void deliver(Split split, Source source) {
        sequencer.accept(split.packets());
        source.end(split.next().offset(), split.damage());
        split.packets().drops().countIn(drops);
        merger.endSplit(split, sequencer.position());
    }

    private static Split finished(GuessedSplit guessed) {
        guessed.done().join();
        return guessed.split();
    }
}
