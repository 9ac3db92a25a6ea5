package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.FileHeading;
import dev.tracevault.logs.LineParser;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.logs.records.Heading;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Remembers the header lines of each followed file. A rotated file keeps its own, because it may still get lines after
 * its successor has begun with other columns.
 */
final class FollowedHeadings {
    private record FileSlot(String file, int slot) {}

    private final LogFormats formats;
    private final Map<FileSlot, Heading> headings = new LinkedHashMap<>();

    FollowedHeadings(LogFormats formats) {
        this.formats = formats;
    }

    /** Returns a parser for the file's next lines. */
    LineParser resume(String file, int slot) {
        return new LineParser(formats, headings.get(new FileSlot(file, slot)));
    }

    /** Takes the heading that the parser has now, in place of any that the slot had. */
    void keep(String file, int slot, LineParser parser) {
        headings.compute(new FileSlot(file, slot), (key, earlier) -> parser.heading());
    }

    void restore(FileHeading saved) {
        LineParser parser = new LineParser(formats);
        Stream.of(saved.lines().split("\n")).forEach(parser::parse);
        keep(saved.file(), saved.slot(), parser);
    }

    /** A heading that is too large for the spool is left out. After a restart, its records are counted as skipped. */
    Stream<FileHeading> state() {
        return headings.entrySet().stream()
                .map(heading -> new FileHeading(
                        heading.getKey().file(),
                        heading.getKey().slot(),
                        String.join("\n", heading.getValue().lines())))
                .filter(saved -> saved.lines().getBytes(UTF_8).length <= SpoolRecord.MAX_BYTES);
    }
}
