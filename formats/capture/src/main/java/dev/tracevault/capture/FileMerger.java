package dev.tracevault.capture;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.framing.Split;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Source;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts the packets of files that are read one after another into {@link MergeOrder}. A file's packets pass straight
 * through until they reach the next file's start. The rest wait as a {@link FileRemainder}, and are interleaved with
 * the packets of later files.
 */
final class FileMerger {
    private record WaitingFile(FileRemainder remainder, int fileNumber) {}

    private final Consumer<Packet> out;
    private final SplitPool splits;
    private final int splitBytes;
    private final MergeOrder order = new MergeOrder();
    private final Queue<WaitingFile> waiting = new PriorityQueue<>(
            Comparator.comparingLong((WaitingFile one) -> one.remainder().mergeNanos())
                    .thenComparingInt(WaitingFile::fileNumber));

    // The file being read.
    private int fileNumber;
    private MergeOrder.Start start = MergeOrder.Start.ALONE;
    private @Nullable Reopener file;
    private long nextStartNanos;
    private long firstHeldOffset;
    private @Nullable FileRemainder held;

    FileMerger(Consumer<Packet> out, SplitPool splits, int splitBytes) {
        this.out = out;
        this.splits = splits;
        this.splitBytes = splitBytes;
    }

    /** Starts the next file. The {@code reopener} may be null for the last file, whose packets never wait. */
    void begin(Source source, MergeOrder.Start fileStart, @Nullable Reopener reopener) {
        passWaiting(order.begin(fileStart, source) ? Long.MAX_VALUE : fileStart.nanos());
        fileNumber++;
        start = fileStart;
        file = reopener;
        nextStartNanos = fileStart.nextNanos();
        firstHeldOffset = Packet.NONE;
        held = null;
    }

    void accept(Packet packet) {
        if (packet.mergeNanos <= nextStartNanos) {
            passWaiting(packet.mergeNanos);
            out.accept(packet);
        } else if (firstHeldOffset == Packet.NONE) {
            firstHeldOffset = packet.offset;
        }
    }

    /** Takes over a split whose packets have all been given to {@link #accept}. */
    void endSplit(Split split, FilePosition position) {
        if (firstHeldOffset != Packet.NONE && held == null) {
            held = new FileRemainder(requireNonNull(file), split, firstHeldOffset, position.copy(), splits, splitBytes);
        } else {
            splits.release(split);
        }
    }

    void endFile(FilePosition end) {
        long capNanos = start.capNanos(end.clockMicros);
        order.end(start, Math.min(end.mergeNanos, capNanos));
        if (held != null) {
            held.setEnd(end.packetCount, capNanos);
            waiting.add(new WaitingFile(held, fileNumber));
        }
    }

    void finish() {
        passWaiting(Long.MAX_VALUE);
    }

    /** Closes the files that a failure has left open. */
    void abandon() {
        waiting.forEach(one -> one.remainder().close());
    }

    private void passWaiting(long upToNanos) {
        while (!waiting.isEmpty() && waiting.element().remainder().mergeNanos() <= upToNanos) {
            WaitingFile first = waiting.remove();
            boolean more = false;
            try {
                out.accept(first.remainder().head());
                more = first.remainder().advance();
            } finally {
                if (more) {
                    waiting.add(first);
                } else {
                    first.remainder().close();
                }
            }
        }
    }
}
