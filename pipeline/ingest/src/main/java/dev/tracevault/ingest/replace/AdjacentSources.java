package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.replace.SourceRow.Family;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says which other sources may have shaped a source's rows, so that it cannot be read again without them. */
final class AdjacentSources {
    /** An idle connection ends, and an exporter has repeated its templates, within this time. */
    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** The lines of one login attempt are at most this far apart. */
    private static final long LOGIN_MICROS = TimeUnit.MINUTES.toMicros(2);

    /** One ingest, or one of a collector's inputs. */
    private record StreamKey(Family family, @Nullable String sensor, Object origin) {}

    private final Map<Long, List<SourceRow>> sharingPackets = new HashMap<>();
    private final List<SourceRow> exports = new ArrayList<>();
    private final Map<Long, List<SourceRow>> runsBySource = new HashMap<>();

    AdjacentSources(List<SourceRow> all) {
        Map<StreamKey, List<SourceRow>> streams = new HashMap<>();
        for (SourceRow source : all) {
            if (source.family() == Family.FLOW_EXPORT) {
                exports.add(source);
            } else if (source.family() != Family.OTHER) {
                streams.computeIfAbsent(
                                new StreamKey(source.family(), source.options().sensor(), streamOf(source)),
                                key -> new ArrayList<>())
                        .add(source);
            }
        }
        linkCaptures(all);
        streams.forEach((key, stream) -> addRuns(stream, key.family() == Family.LOG ? LOGIN_MICROS : HOUR_MICROS));
    }

    /** Sources that were decoded as one stream have equal values here. */
    static Object streamOf(SourceRow source) {
        return source.known().isLive() ? source.known().name() : Long.valueOf(source.ingestedAt());
    }

    /** The captures or logs that were decoded as one stream with this one, itself included, and are close enough in time to share a connection or a login. */
    List<SourceRow> runOf(SourceRow source) {
        return runsBySource.getOrDefault(source.id(), List.of(source));
    }

    /** The source's run, with the captures that share packets with it, as their connections were joined. */
    List<SourceRow> sharingRowsWith(SourceRow source) {
        List<SourceRow> found = new ArrayList<>(runOf(source));
        Set<Long> ids = new HashSet<>(SourceRow.idsOf(found));
        for (int next = 0; next < found.size(); next++) {
            for (SourceRow other : sharingPackets.getOrDefault(found.get(next).id(), List.of())) {
                runOf(other).stream().filter(member -> ids.add(member.id())).forEachOrdered(found::add);
            }
        }
        return found;
    }

    /** The other flow exports whose templates or running totals a flow export may share. */
    List<SourceRow> exportsNear(SourceRow source) {
        if (source.family() != Family.FLOW_EXPORT) {
            return List.of();
        }
        return exports.stream()
                .filter(other -> other.id() != source.id()
                        && Objects.equals(
                                other.options().sensor(), source.options().sensor())
                        && other.span().overlaps(source.span().widened(HOUR_MICROS)))
                .toList();
    }

    private void linkCaptures(List<SourceRow> all) {
        Map<Long, SourceRow> captures = new HashMap<>();
        all.stream()
                .filter(source -> source.family() == Family.TRAFFIC)
                .forEach(source -> captures.put(source.id(), source));
        for (SourceRow capture : captures.values()) {
            for (long holderId : capture.known().holderIds()) {
                SourceRow holder = captures.get(holderId);
                if (holder != null) {
                    sharingPackets
                            .computeIfAbsent(holderId, id -> new ArrayList<>())
                            .add(capture);
                    sharingPackets
                            .computeIfAbsent(capture.id(), id -> new ArrayList<>())
                            .add(holder);
                }
            }
        }
    }

    private void addRuns(List<SourceRow> stream, long maxGapMicros) {
        stream.sort(Comparator.comparingLong(source -> source.span().first()));
        List<SourceRow> run = new ArrayList<>();
        long endMicros = 0;
        for (SourceRow source : stream) {
            if (source.span().first() > endMicros + maxGapMicros) {
                run = new ArrayList<>();
            }
            run.add(source);
            runsBySource.put(source.id(), run);
            endMicros = Math.max(endMicros, source.span().last());
        }
    }
}
