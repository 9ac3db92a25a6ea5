package dev.tracevault.cluster.internal.formats;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Sync points throughout a file, found by reading it from its start.
 *
 * @param damage why the records stop before the file's end; empty if they do not
 */
record BoundaryIndex(NavigableMap<Long, SyncPoint> syncPoints, String damage) {
    private static final int MAX_SPACING_BYTES = 1 << 20;

    /** A small file gets about this many sync points, so that small splits work too. */
    private static final int MIN_SYNC_POINTS = 1024;

    static BoundaryIndex unsplittable() {
        return new BoundaryIndex(new TreeMap<>(Map.of(0L, SyncPoint.START)), "");
    }

    static BoundaryIndex build(RecordScanner<?> scanner, long fileBytes) {
        int spacing = (int) Math.max(1, Math.min(fileBytes / MIN_SYNC_POINTS, MAX_SPACING_BYTES));
        NavigableMap<Long, SyncPoint> syncPoints = new TreeMap<>(Map.of(0L, SyncPoint.START));
        while (!scanner.isFinished()) {
            scanner.scan(spacing);
            SyncPoint point = scanner.next();
            SyncPoint last = syncPoints.lastEntry().getValue();
            if (!scanner.isFinished() && point.offset() - last.offset() >= spacing && point.offset() < fileBytes) {
                // A state can be long and seldom changes, so sync points share one string.
                syncPoints.put(
                        point.offset(),
                        point.state().equals(last.state()) ? new SyncPoint(point.offset(), last.state()) : point);
            }
        }
        return new BoundaryIndex(syncPoints, Objects.requireNonNullElse(scanner.damage(), ""));
    }

    static BoundaryIndex parse(String text) {
        List<String> lines = text.lines().toList();
        NavigableMap<Long, SyncPoint> syncPoints = new TreeMap<>();
        String state = "";
        for (String line : lines.subList(1, lines.size())) {
            String[] fields = line.split(" ", -1);
            state = fields.length > 1 ? fields[1] : state;
            SyncPoint point = new SyncPoint(Long.parseLong(fields[0]), state);
            syncPoints.put(point.offset(), point);
        }
        return new BoundaryIndex(syncPoints, lines.get(0));
    }

    /** The first sync point at or after an offset. */
    SyncPoint from(long offset) {
        Map.Entry<Long, SyncPoint> found = syncPoints.ceilingEntry(offset);
        return found == null ? SyncPoint.END : found.getValue();
    }

    /**
     * The first line describes any damage. Each further line has a sync point's offset, and its state if that has
     * changed.
     */
    String toText() {
        StringBuilder text = new StringBuilder(damage).append('\n');
        String state = "";
        for (SyncPoint point : syncPoints.values()) {
            text.append(point.offset())
                    .append(point.state().equals(state) ? "" : " " + point.state())
                    .append('\n');
            state = point.state();
        }
        return text.toString();
    }
}
