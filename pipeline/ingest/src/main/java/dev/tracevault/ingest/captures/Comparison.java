package dev.tracevault.ingest.captures;

import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two sides that are compared: the captures of the running ingest, and the stored ones of the same sensor. */
final class Comparison {
    final Vault vault;

    /** When the new captures have packets. */
    final TimeSpans newSpans;

    /** When both sides have packets. */
    final TimeSpans window;

    /** Whether the new side is a collector's roll. Its rows of {@code connections} may have begun in earlier rolls. */
    final boolean isLive;

    private final Map<Long, Source> newSources;
    private final Map<Long, CaptureSource> storedSources;
    private final Map<String, TimeSpans> spansByStream;
    private final List<DataFile> files;
    private final Set<String> newPaths;
    private final Set<String> formerPaths;

    /** {@code replacedFiles} are those from which a replacement has deleted the rows that are now read again. */
    Comparison(
            Vault vault,
            List<Source> newSources,
            boolean isLive,
            List<DataFile> newFiles,
            List<CaptureSource> storedSources,
            List<DataFile> storedFiles,
            List<DataFile> replacedFiles) {
        this.vault = vault;
        this.isLive = isLive;
        this.newSources = newSources.stream().collect(Collectors.toMap(Source::id, Function.identity()));
        this.storedSources = storedSources.stream()
                .collect(Collectors.toMap(CaptureSource::id, Function.identity(), (first, second) -> first));
        this.spansByStream = storedSources.stream()
                .collect(Collectors.groupingBy(
                        CaptureSource::stream,
                        Collectors.collectingAndThen(
                                Collectors.toList(),
                                sources -> new TimeSpans(sources.stream().map(CaptureSource::span)))));
        List<DataFile> former = replacedFiles.stream()
                .filter(file -> file.table().equals(Connections.TABLE.name()))
                .toList();
        this.formerPaths = former.stream().map(DataFile::path).collect(Collectors.toSet());
        this.files =
                Stream.of(newFiles, storedFiles, former).flatMap(List::stream).toList();
        this.newPaths = newFiles.stream().map(DataFile::path).collect(Collectors.toSet());
        this.newSpans =
                new TimeSpans(newSources.stream().filter(Source::hasRecords).map(Comparison::spanOf));
        TimeSpans reach = reachOf(newSources, isLive, newFiles);
        this.window = new TimeSpans(storedSources.stream().flatMap(source -> reach.within(source.span())));
    }

    /** The times that the new rows can cover. */
    static TimeSpans reachOf(List<Source> newSources, boolean isLive, List<DataFile> newFiles) {
        return new TimeSpans(
                isLive
                        ? newFiles.stream().map(DataFile::span)
                        : newSources.stream().filter(Source::hasRecords).map(Comparison::spanOf));
    }

    /** Both sides' files of a table that have rows at those times. The new ones come first. */
    List<DataFile> files(Table table, TimeSpans times) {
        return files.stream()
                .filter(file -> file.table().equals(table.name()) && times.overlaps(file.span()))
                .toList();
    }

    boolean isNew(DataFile file) {
        return newPaths.contains(file.path());
    }

    /**
     * Whether a file has the former connections of sources that are read again. They are deleted already, but one that
     * was joined with another source's is the only record of that source's part.
     */
    boolean isFormer(DataFile file) {
        return formerPaths.contains(file.path());
    }

    /** Whether a row of this source, in this file, is on either side. Other rows are exported, or another sensor's. */
    boolean includes(DataFile file, long sourceId, Table table) {
        if (!isNew(file)) {
            return isFormer(file) ? newSources.containsKey(sourceId) : storedSources.containsKey(sourceId);
        }
        return newSources.containsKey(sourceId) || (isLive && !StoredCaptures.hasExportedRows(table));
    }

    /** The {@linkplain CaptureSource#stream stream} of a stored source. */
    String streamOf(long sourceId) {
        CaptureSource source = storedSources.get(sourceId);
        return source == null ? "" : source.stream();
    }

    TimeSpans spansOf(String stream) {
        return spansByStream.getOrDefault(stream, new TimeSpans(Stream.empty()));
    }

    Stream<CaptureSource> storedSources() {
        return storedSources.values().stream();
    }

    /** Adds the streams that earlier ingests found to share packets with these, directly or through others. */
    Set<String> withLinkedStreams(Set<String> streams) {
        Map<String, Set<String>> links = new HashMap<>();
        for (CaptureSource source : storedSources.values()) {
            for (long holderId : source.holderIds()) {
                if (storedSources.containsKey(holderId)) {
                    links.computeIfAbsent(source.stream(), unused -> new HashSet<>())
                            .add(streamOf(holderId));
                    links.computeIfAbsent(streamOf(holderId), unused -> new HashSet<>())
                            .add(source.stream());
                }
            }
        }
        Set<String> linked = new HashSet<>(streams);
        for (Deque<String> unvisited = new ArrayDeque<>(streams); !unvisited.isEmpty(); ) {
            for (String next : links.getOrDefault(unvisited.remove(), Set.of())) {
                if (linked.add(next)) {
                    unvisited.add(next);
                }
            }
        }
        return linked;
    }

    /** Whether a stored source left packets to one of the new ones, which is therefore being read again. */
    boolean reliesOnNew(CaptureSource stored) {
        return !Collections.disjoint(stored.holderIds(), newSources.keySet());
    }

    /** Whether a new capture is the continuation of a file that has grown. */
    boolean continuesAFile() {
        return newSources.values().stream().anyMatch(source -> source.startOffset() > 0);
    }

    /** Counts known packets, which a new row and a stored row both have at that time. */
    void countKnown(long newRowsSourceId, Bounds time, long holderId, long packets) {
        Source source = newSourceAt(newRowsSourceId, time);
        if (source != null) {
            source.countKnown(holderId, packets);
        }
    }

    /** A row has the source of its first packet, but may go on in the next file of the ingest. */
    private @Nullable Source newSourceAt(long rowsSourceId, Bounds time) {
        Source own = newSources.get(rowsSourceId);
        return own == null || spanOf(own).overlaps(time)
                ? own
                : newSources.values().stream()
                        .filter(source -> spanOf(source).overlaps(time))
                        .findFirst()
                        .orElse(own);
    }

    private static Bounds spanOf(Source source) {
        return new Bounds(source.firstMicros(), source.lastMicros());
    }
}
