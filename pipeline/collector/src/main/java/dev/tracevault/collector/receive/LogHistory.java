package dev.tracevault.collector.receive;

import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.ingest.input.OversizeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Marks as read the files that were rotated before a log was first followed, so that any other rotated file is new. */
final class LogHistory {
    private LogHistory() {}

    /**
     * Returns false if the file that {@code lastLines} came from is gone.
     *
     * @param lastLines in a spool that has lines of this log but no {@link LogPositions}, the last of them
     */
    static boolean mark(Path log, @Nullable FollowedLines lastLines, LogPositions positions)
            throws IOException, InterruptedException {
        int current = LogPositions.NONE;
        byte[] liveHead = new byte[0];
        try (OpenLog live = OpenLog.open(log, OpenLog.keyOf(log))) {
            liveHead = live.readHead();
            current = resume(live, lastLines, positions);
        } catch (IOException unreadable) {
            // FileFollower reports a file that cannot be read.
        }
        List<RotatedFile> older = RotatedFile.listBeside(log);
        for (int index = older.size() - 1; index >= 0 && lastLines != null && current == LogPositions.NONE; index--) {
            try (OpenLog open = older.get(index).open()) {
                open.readHead();
                current = resume(open, lastLines, positions);
                older = current == LogPositions.NONE ? older : older.subList(0, index);
            } catch (IOException | OversizeException unreadable) {
                // FileFollower reports a file that cannot be read.
            }
        }
        Instant newest = lastLines != null && current == LogPositions.NONE
                ? Instant.EPOCH.plusNanos(lastLines.nanos())
                : Instant.MAX;
        for (RotatedFile file : older) {
            if (file.hasRotationName() && file.state().modified().isBefore(newest)) {
                passOver(file, liveHead, positions);
            }
        }
        positions.setCurrent(current);
        return lastLines == null || current != LogPositions.NONE;
    }

    private static int resume(OpenLog open, @Nullable FollowedLines lastLines, LogPositions positions)
            throws IOException, InterruptedException {
        if (lastLines == null) {
            return LogPositions.NONE;
        }
        LogPosition position = open.positionAt(lastLines.endOffset());
        return position != null && position.headSum() == lastLines.headSum()
                ? positions.advance(LogPositions.NONE, position, ByteBuffer.allocate(0))
                : LogPositions.NONE;
    }

    private static void passOver(RotatedFile file, byte[] liveHead, LogPositions positions)
            throws InterruptedException {
        try (OpenLog open = file.open()) {
            byte[] head = open.readHead();
            int mismatch = Arrays.mismatch(head, liveHead);
            boolean isCopyOfLive = mismatch < 0 || mismatch == head.length;
            LogPosition end = open.endPosition();
            if (end != null && !isCopyOfLive && open.findIn(positions).equals(OpenLog.Match.UNKNOWN)) {
                positions.advance(LogPositions.NONE, end, ByteBuffer.allocate(0));
            }
        } catch (IOException | OversizeException unreadable) {
            // FileFollower reports a file that cannot be read.
        }
    }
}
