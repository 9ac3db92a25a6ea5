package dev.tracevault.collector;

import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.model.Source;
import java.util.HashMap;
import java.util.Map;

/**
 * The sources of one roll's followed lines. Each unbroken run of a file's bytes is a source, which records its offsets.
 * So the commit can tell lines that follow earlier ones from lines that were read again, as after an edit.
 */
final class FollowedSources {
    private static final String KIND = "followed-syslog";

    private record Position(String file, long offset) {}

    private final Roll roll;
    private final Map<Position, Source> byEnd = new HashMap<>();
    private final Map<String, Source> latestByFile = new HashMap<>();

    FollowedSources(Roll roll) {
        this.roll = roll;
    }

    static long startOf(FollowedLines lines) {
        return lines.endOffset() - lines.bytes().remaining();
    }

    /** Returns the source of the next lines. */
    Source add(FollowedLines lines) {
        return extend(lines.file(), startOf(lines), lines.endOffset());
    }

    /** Returns the source for a line that was held back. The file has been read up to {@code offset}. */
    Source latest(String file, long offset) {
        Source latest = latestByFile.get(file);
        return latest != null ? latest : extend(file, offset, offset);
    }

    private Source extend(String file, long startOffset, long endOffset) {
        Source source = byEnd.remove(new Position(file, startOffset));
        if (source == null) {
            source = roll.newPart(file, KIND, startOffset);
        }
        roll.setSize(source, endOffset);
        byEnd.put(new Position(file, endOffset), source);
        latestByFile.put(file, source);
        return source;
    }
}
