package dev.tracevault.collector.receive;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.spool.SpoolRecord.CurrentFile;
import dev.tracevault.collector.spool.SpoolRecord.FileEnd;
import dev.tracevault.collector.spool.SpoolRecord.FileStart;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The positions in a followed log and in its rotated files, each in a numbered slot. A position enters the spool in the
 * same block as the lines before it, so a restart goes on exactly where the spool ends.
 */
final class LogPositions {
    static final int NONE = -1;

    /**
     * A file can be out of sight while it is renamed, so its slot is reused only once this many other files are missing
     * too.
     */
    private static final int MAX_ABSENT = 64;

    private final String name;
    private final Intake intake;

    /** The position that moved longest ago is first. */
    private final Map<Integer, LogPosition> slots = new LinkedHashMap<>();

    private final List<Integer> absent = new ArrayList<>();
    private final boolean wereSaved;
    private int current;

    /** @param saved the spool's latest record of each name */
    LogPositions(Path file, Map<String, FollowRecord> saved, Intake intake) {
        this.name = file.toString();
        this.intake = intake;
        Map<Integer, FileStart> starts = new HashMap<>();
        List<FileEnd> ends = new ArrayList<>();
        CurrentFile savedCurrent = null;
        for (FollowRecord record : saved.values()) {
            if (!record.file().equals(name)) {
                continue;
            }
            if (record instanceof FileStart start) {
                starts.put(start.slot(), start);
            } else if (record instanceof FileEnd end) {
                ends.add(end);
            } else if (record instanceof CurrentFile found) {
                savedCurrent = found;
            }
        }
        ends.sort(Comparator.comparingLong(FileEnd::nanos).thenComparingInt(FileEnd::slot));
        for (FileEnd end : ends) {
            FileStart start = requireNonNull(starts.get(end.slot()));
            slots.put(end.slot(), new LogPosition(end.offset(), start.firstLineSum(), start.headSum(), end.tailSum()));
        }
        this.wereSaved = savedCurrent != null;
        this.current = savedCurrent == null ? NONE : savedCurrent.slot();
    }

    /** Whether {@link #setCurrent} was called in an earlier run. */
    boolean wereSaved() {
        return wereSaved;
    }

    /** The slot of the file that last had the followed name. */
    int current() {
        return current;
    }

    void setCurrent(int slot) throws InterruptedException {
        intake.inbox().put(new CurrentFile(nowNanos(), name, slot));
        current = slot;
    }

    LogPosition get(int slot) {
        return requireNonNull(slots.get(slot));
    }

    /** The slots of the logs that begin like this, the furthest read first. */
    List<Integer> beginningWith(byte[] head) {
        return slots.keySet().stream()
                .filter(slot -> get(slot).beginsWith(head))
                .sorted(Comparator.comparingLong(slot -> -get(slot).offset()))
                .toList();
    }

    /** Spools the lines with the position after them. Returns the slot, which is a new one for {@link #NONE}. */
    int advance(int slot, LogPosition position, ByteBuffer lines) throws InterruptedException {
        int used = slot != NONE ? slot : absent.size() > MAX_ABSENT ? absent.get(0) : slots.size();
        long nanos = nowNanos();
        FileStart start = new FileStart(nanos, name, used, position.firstLineSum(), position.headSum());
        FileEnd end = new FileEnd(nanos, name, used, position.offset(), position.tailSum());
        if (lines.hasRemaining()) {
            // The start comes first, because it tells the decoder which of the log's files the lines are from.
            intake.put(
                    FollowRecord.INPUT,
                    start,
                    new FollowedLines(nanos, name, position.offset(), position.headSum(), lines),
                    end);
        } else {
            intake.inbox().put(start, end);
        }
        absent.remove(Integer.valueOf(used));
        slots.remove(used);
        slots.put(used, position);
        return used;
    }

    /** Is told which slots still have a file. */
    void setPresent(Set<Integer> present) {
        absent.clear();
        slots.keySet().stream().filter(slot -> !present.contains(slot)).forEach(absent::add);
    }

    private static long nowNanos() {
        return System.currentTimeMillis() * 1_000_000;
    }
}
