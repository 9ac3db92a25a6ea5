package dev.tracevault.collector.clock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.KnownSource;
import dev.tracevault.ingest.commit.SourceIndex;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.ingest.format.LogZones;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Gives each followed file the zone that an ingest of it would choose. */
final class FollowedZones {
    private final LogFormats formats;
    private final LogZones zones;
    private final Map<String, LogZone> byFile = new HashMap<>();
    private @Nullable SourceIndex stored;

    FollowedZones(DecodingOptions options) {
        this.formats = options.logFormats();
        this.zones = new LogZones(formats, options.localTimes());
    }

    void recall(IngestCommit commit) {
        zones.recall(commit.vault(), commit.sourceFiles());
        stored = commit.sources();
    }

    /** Also records the zone in the source, for a later ingest of the same log. */
    ZoneId of(FollowedLines line, Source source) {
        LogZone zone = byFile.computeIfAbsent(line.file(), file -> choose(line));
        if (source.zone() == null) {
            source.setZone(zone.stored());
        }
        return zone.zone();
    }

    private LogZone choose(FollowedLines line) {
        String name = line.file();
        byte[] start = {};
        try {
            Path file = Path.of(name).toAbsolutePath().normalize();
            name = file.toString();
            try (InputStream in = Files.newInputStream(file)) {
                start = in.readNBytes(LogZones.START_BYTES);
            }
        } catch (IOException | InvalidPathException e) {
            // The file has been rotated away since the line was spooled.
        }
        if (start.length == 0) {
            start = (line.text() + "\n").getBytes(UTF_8);
        }
        OptionalLong earlierId = stored == null
                ? OptionalLong.empty()
                : stored.startingLike(start, formats::hasKind).stream()
                        .mapToLong(KnownSource::id)
                        .findFirst();
        return zones.choose(name, start, earlierId);
    }
}
