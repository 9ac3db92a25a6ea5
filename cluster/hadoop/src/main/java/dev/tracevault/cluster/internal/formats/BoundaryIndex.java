package dev.tracevault.cluster.internal.formats;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Marks throughout a file, found by reading it from its start.
 *
 * @param damage empty if the records reach the file's end
 */
record BoundaryIndex(NavigableMap<Long, Mark> marks, String damage) {
    private static final int MAX_SPACING_BYTES = 1 << 20;

    /** A small file gets about this many, so that small splits work too. */
    private static final int MIN_MARKS = 1024;

    static BoundaryIndex unsplittable() {
        return new BoundaryIndex(new TreeMap<>(Map.of(0L, Mark.START)), "");
    }

    static BoundaryIndex build(RecordScanner<?> scanner, long fileBytes) {
        int spacing = (int) Math.max(1, Math.min(fileBytes / MIN_MARKS, MAX_SPACING_BYTES));
        NavigableMap<Long, Mark> marks = new TreeMap<>(Map.of(0L, Mark.START));
        while (!scanner.isFinished()) {
            scanner.scan(spacing);
            Mark mark = scanner.next();
            Mark last = marks.lastEntry().getValue();
            if (!scanner.isFinished() && mark.offset() - last.offset() >= spacing && mark.offset() < fileBytes) {
                // A state can be long and seldom changes, so marks share it.
                marks.put(
                        mark.offset(),
                        mark.state().equals(last.state()) ? new Mark(mark.offset(), last.state()) : mark);
            }
        }
        return new BoundaryIndex(marks, Objects.requireNonNullElse(scanner.damage(), ""));
    }

    static BoundaryIndex parse(String text) {
        List<String> lines = text.lines().toList();
        NavigableMap<Long, Mark> marks = new TreeMap<>();
        String state = "";
        for (String line : lines.subList(1, lines.size())) {
            String[] fields = line.split(" ", -1);
            state = fields.length > 1 ? fields[1] : state;
            Mark mark = new Mark(Long.parseLong(fields[0]), state);
            marks.put(mark.offset(), mark);
        }
        return new BoundaryIndex(marks, lines.get(0));
    }

    /** The first mark at or after an offset. */
    Mark from(long offset) {
        Map.Entry<Long, Mark> found = marks.ceilingEntry(offset);
        return found == null ? Mark.END : found.getValue();
    }

    /** The damage, and then a line for each mark: its offset and, where that changes, its state. */
    String toText() {
        StringBuilder text = new StringBuilder(damage).append('\n');
        String state = "";
        for (Mark mark : marks.values()) {
            text.append(mark.offset())
                    .append(mark.state().equals(state) ? "" : " " + mark.state())
                    .append('\n');
            state = mark.state();
        }
        return text.toString();
    }
}
