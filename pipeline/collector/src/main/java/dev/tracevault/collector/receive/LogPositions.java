package dev.tracevault.collector.receive;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.spool.Received;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The positions in a followed log and in its rotated files, each in a numbered slot. They enter the spool in the same block
 * as the lines before them, so a restart goes on exactly where the spool ends.
 *
 * <p>They are stored as records without lines, of which the spool keeps the latest of each name.
 */
final class LogPositions {
    static final String INPUT = "follow";
    static final int NONE = -1;

    /** A file can be out of sight while it is renamed, so its slot is reused only once this many others are too. */
    private static final int MAX_ABSENT = 64;

    private final String name;
    private final Intake intake;

    /** The one that moved longest ago is first. */
    private final Map<Integer, LogPosition> slots = new LinkedHashMap<>();

    private final List<Integer> absent = new ArrayList<>();
    private final boolean wereSaved;
    private int current;

    /** @param saved the spool's latest record of each name */
    LogPositions(Path file, Map<String, Received> saved, Intake intake) {
        this.name = file.toString();
        this.intake = intake;
        List<Received> ends = new ArrayList<>();
        while (saved.containsKey(nameOf("end" + ends.size()))) {
            ends.add(saved.get(nameOf("end" + ends.size())));
        }
        for (Received end :
                ends.stream().sorted(Comparator.comparingLong(Received::nanos)).toList()) {
            int slot = ends.indexOf(end);
            Received start = requireNonNull(saved.get(nameOf("start" + slot)));
            slots.put(slot, new LogPosition(end.number(), start.number(), start.extra(), end.extra()));
        }
        Received marker = saved.get(nameOf("current"));
        this.wereSaved = marker != null;
        this.current = marker == null ? NONE : (int) marker.number();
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
        intake.inbox().put(note("current", slot, 0));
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
        Received start = note("start" + used, position.firstLineSum(), position.headSum());
        Received end = note("end" + used, position.offset(), position.tailSum());
        if (lines.hasRemaining()) {
            intake.put(INPUT, record(name, position.offset(), position.headSum(), lines), start, end);
        } else {
            intake.inbox().put(start, end);
        }
        absent.remove(Integer.valueOf(used));
        slots.remove(used);
        slots.put(used, position);
        return used;
    }

    /** Hears which slots still have a file. */
    void setPresent(Set<Integer> present) {
        absent.clear();
        slots.keySet().stream().filter(slot -> !present.contains(slot)).forEach(absent::add);
    }

    /** No path holds a NUL. */
    private String nameOf(String part) {
        return name + '\0' + part;
    }

    private Received note(String part, long number, long extra) {
        return record(nameOf(part), number, extra, ByteBuffer.allocate(0));
    }

    private static Received record(String name, long number, long extra, ByteBuffer lines) {
        return new Received(
                Received.Kind.LINES, System.currentTimeMillis() * 1_000_000, null, name, number, extra, lines);
    }
}
