package dev.tracevault.ingest.format;

import dev.tracevault.ingest.format.LogZone.Basis;
import dev.tracevault.ingest.input.FirstBytes;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the zone of each log's classic lines, and tells the user. It takes the first of these:
 *
 * <ol>
 *   <li>the zone that the user gave;
 *   <li>that of the log's earlier part, if it has grown;
 *   <li>that of its rotated siblings, or else this machine's if the log is its own, unless the log shows otherwise;
 *   <li>the zone that the log shows;
 *   <li>UTC.
 * </ol>
 */
public final class LogZones {
    /** How much of a log is searched for its zone. */
    public static final int START_BYTES = 1 << 20;

    private record Choice(LogZone chosen, String reason) {}

    private final LogFormats formats;
    private final LocalTimes stated;
    private final Map<Long, LogZone> bySource = new HashMap<>();
    private final Map<Integer, LogZone> latestByFamily = new HashMap<>();
    private final Map<String, List<Input>> unsearchedByStem = new HashMap<>();
    private final Map<Integer, LogZone> shownByFamily = new HashMap<>();
    private final Map<Input, LogStart> starts = new HashMap<>();

    public LogZones(LogFormats formats, LocalTimes stated) {
        this.formats = formats;
        this.stated = stated;
    }

    /** Reads the zones of the logs that the vault holds. */
    public void recall(Vault vault, List<DataFile> sourceFiles) {
        Map<Integer, Long> latestMicros = new HashMap<>();
        vault.forEachRow(sourceFiles, List.of(Table.SOURCE_ID, Sources.INGESTED_AT, Sources.CHOSEN_ZONE), row -> {
            String stored = row.getText(Sources.CHOSEN_ZONE);
            if (stored != null) {
                LogZone zone = LogZone.parse(stored);
                bySource.put(row.getLong(Table.SOURCE_ID), zone);
                long micros = row.getLong(Sources.INGESTED_AT);
                if (latestMicros.merge(zone.family(), micros, Math::max) == micros) {
                    latestByFamily.put(zone.family(), zone);
                }
            }
        });
    }

    /** Is told of all the logs of an ingest, so that a file can take the zone that a later sibling shows. */
    public void expect(List<Recognised> logs) {
        logs.stream().map(Recognised::input).filter(Input::isRepeatable).forEach(file -> unsearchedByStem
                .computeIfAbsent(LogStart.stemOf(file.fullName()), stem -> new ArrayList<>())
                .add(file));
    }

    /** Chooses for a file, once, and records the choice in its source. */
    public ZoneId choose(Input file, Source source) {
        return choose(file, source, () -> startOf(file));
    }

    /** Does the same for a pipe, whose start the caller has read ahead. */
    ZoneId choose(Input pipe, Source source, Content pipeStart) {
        return choose(pipe, source, () -> startOf(pipe.fullName(), FirstBytes.of(pipeStart, wantedBytes())));
    }

    private ZoneId choose(Input input, Source source, Supplier<LogStart> search) {
        String chosen = source.zone();
        if (chosen != null) {
            return LogZone.parse(chosen).zone();
        }
        LogStart start = search.get();
        Choice choice = choose(input.fullName(), start, source.earlierId());
        bySource.put(source.id(), choice.chosen());
        source.setZone(choice.chosen().stored());
        if (stated.zone() == null) {
            explain(choice, start, source);
        }
        return choice.chosen().zone();
    }

    /** Chooses for a followed file, which may begin like a source that the vault holds. */
    public LogZone choose(String fullName, byte[] firstBytes, OptionalLong earlierId) {
        return choose(fullName, startOf(fullName, firstBytes), earlierId).chosen();
    }

    private Choice choose(String fullName, LogStart start, OptionalLong earlierId) {
        ZoneId given = stated.zone();
        Choice choice;
        if (given != null) {
            choice = new Choice(new LogZone(given, Basis.STATED, start.family()), "");
        } else if (earlierId.isPresent()) {
            choice = new Choice(
                    bySource.getOrDefault(earlierId.getAsLong(), LogZone.UNRECORDED), "as in the log's earlier part");
        } else {
            choice = guess(start, zoneOfSiblings(fullName, start.family()));
        }
        latestByFamily.put(choice.chosen().family(), choice.chosen());
        return choice;
    }

    private static Choice guess(LogStart start, @Nullable LogZone ofSiblings) {
        Optional<ZoneId> shown = start.clues().zone();
        // A zone that we know of is better than one that is shown, which may be just one season's offset.
        if (ofSiblings != null && (shown.isEmpty() || start.clues().allow(ofSiblings.zone()))) {
            return new Choice(ofSiblings, "as in the log's other files");
        }
        ZoneId own = start.machineZone();
        if (own != null && (shown.isEmpty() || start.clues().allow(own))) {
            return new Choice(new LogZone(own, Basis.MACHINE, start.family()), "as the log is this machine's own");
        }
        if (shown.isPresent()) {
            return new Choice(new LogZone(shown.get(), Basis.SHOWN, start.family()), "which the log shows");
        }
        return new Choice(
                new LogZone(ZoneOffset.UTC, Basis.DEFAULT, start.family()),
                start.clues().isEmpty() ? "as the log shows no zone" : "as the log shows several zones");
    }

    private @Nullable LogZone zoneOfSiblings(String fullName, int family) {
        LogZone latest = latestByFamily.get(family);
        if (latest != null && latest.passesToSiblings()) {
            return latest;
        }
        List<Input> files = unsearchedByStem.remove(LogStart.stemOf(fullName));
        if (files != null) {
            files.stream()
                    .filter(file -> !file.fullName().equals(fullName))
                    .map(file -> guess(startOf(file), null).chosen())
                    .filter(LogZone::passesToSiblings)
                    .forEach(shown -> shownByFamily.putIfAbsent(shown.family(), shown));
        }
        return shownByFamily.get(family);
    }

    /** With a stated zone, only the log's host is needed, to find its siblings later. */
    private int wantedBytes() {
        return stated.zone() == null ? START_BYTES : Input.HEAD_BYTES;
    }

    private LogStart startOf(Input file) {
        return starts.computeIfAbsent(file, log -> startOf(log.fullName(), FirstBytes.of(log, wantedBytes())));
    }

    private LogStart startOf(String fullName, byte[] firstBytes) {
        return LogStart.of(formats, stated.machine(), fullName, firstBytes);
    }

    private static void explain(Choice choice, LogStart start, Source source) {
        LogZone chosen = choice.chosen();
        String taken = "times without a zone were taken as " + nameOf(chosen.zone()) + ", " + choice.reason();
        LogZone better = guess(start, null).chosen();
        // A grown log keeps its first guess, even once it has shown that to be wrong.
        if (chosen.basis() == Basis.DEFAULT && !better.zone().normalized().equals(chosen.zone())) {
            String zone = nameOf(better.zone());
            source.hint(
                    new ReplaceHint(taken + ", but seem to be in " + zone + ". To correct all of it", "--zone", zone)
                            .encoded());
            return;
        }
        boolean isOffset = chosen.basis() == Basis.SHOWN
                && chosen.zone() instanceof ZoneOffset offset
                && !offset.equals(ZoneOffset.UTC);
        String advice = isOffset ? ". If that is wrong, or changes with summer time" : ". If that is wrong";
        source.hint(new ReplaceHint(taken + advice, "--zone", "ZONE").encoded());
    }

    private static String nameOf(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    }
}
