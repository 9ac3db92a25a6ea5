package dev.tracevault.ingest.known;

import dev.tracevault.ingest.known.Sighting.Role;
import dev.tracevault.logs.format.StoredEvent;
import dev.tracevault.model.Column;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.scan.Vectors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares one table's undecided rows with the rows of other sources, in bounded memory. Each step reads more columns
 * than the one before, and only where that one found that rows may be shared.
 */
final class TableComparison {
    /** With their margins, the rows of one slice then take about a fifth of the heap. */
    private static final long SLICE_ROWS =
            Math.min(200_000, Runtime.getRuntime().maxMemory() / 8000);

    private interface RowAction {
        void accept(Stripe stripe, Batches batch, int index, SourceSpan source, long micros);
    }

    private final Vault vault;
    private final EventKey key;
    private final Map<Long, SourceSpan> sources;
    private final Streams streams;
    private final Consumer<TracevaultException> onUnreadable;
    private final RowTimes times = new RowTimes();
    private final Verdicts verdicts = new Verdicts();

    /** Rows of other sources than these are ignored. */
    TableComparison(
            Vault vault, EventKey key, Collection<SourceSpan> sources, Consumer<TracevaultException> onUnreadable) {
        this.vault = vault;
        this.key = key;
        this.sources = sources.stream().collect(Collectors.toMap(SourceSpan::id, one -> one, (one, other) -> one));
        this.streams = new Streams(sources, key.spansSensors());
        this.onUnreadable = onUnreadable;
    }

    /**
     * Decides the rows of new sources, which are in {@code own}. A row that is near no other source's gets no verdict.
     *
     * @param others the table's other files, and those of its known rows
     */
    Verdicts ofNewRows(Set<Long> newIds, List<DataFile> own, List<DataFile> others) {
        Map<SourceSpan, Bounds> spans = new HashMap<>();
        sources.values().forEach(source -> spans.put(source, source.times()));
        // The times of the new rows are narrower than their sources', and rule out most of the other files.
        survey(own, windows(spans, newIds));
        narrow(spans, newIds);
        survey(others, windows(spans, newIds));
        narrow(spans, sources.keySet());

        List<DataFile> files = Stream.concat(own.stream(), others.stream()).toList();
        BiFunction<DataFile, SourceSpan, Role> roles = (file, source) ->
                !isOfEvents(file) ? Role.KNOWN : newIds.contains(source.id()) ? Role.UNDECIDED : Role.STORED;
        for (Bounds window : windows(spans, newIds)) {
            for (RowTimes.Slice slice : times.slices(window, key.reachMicros(), SLICE_ROWS)) {
                if (mayShareRows(files, slice)) {
                    compare(files, slice, roles);
                }
            }
        }
        return verdicts;
    }

    /** Decides again every known row in these windows. {@code files} are those of the table and of its known rows. */
    Verdicts ofKnownRows(List<DataFile> files, List<Bounds> windows) {
        survey(files, windows);
        for (Bounds window : windows) {
            for (RowTimes.Slice slice : times.slices(window, key.reachMicros(), SLICE_ROWS)) {
                compare(files, slice, (file, source) -> isOfEvents(file) ? Role.STORED : Role.UNDECIDED);
            }
        }
        return verdicts;
    }

    private boolean isOfEvents(DataFile file) {
        return file.table().equals(key.table().name());
    }

    private List<Bounds> windows(Map<SourceSpan, Bounds> spans, Set<Long> newIds) {
        return SharedTimes.of(spans, newIds, streams, key.reachMicros());
    }

    private void survey(List<DataFile> files, List<Bounds> windows) {
        for (Bounds window : windows) {
            scan(files, window, List.of(), (stripe, batch, index, source, micros) -> times.add(source.id(), micros));
        }
    }

    private void narrow(Map<SourceSpan, Bounds> spans, Set<Long> surveyedIds) {
        for (SourceSpan source : sources.values()) {
            if (surveyedIds.contains(source.id())) {
                spans.compute(source, (same, old) -> times.of(source).orElse(null));
            }
        }
    }

    /** A slice with too many rows is read several times, each time for a share of its groups. */
    private void compare(List<DataFile> files, RowTimes.Slice slice, BiFunction<DataFile, SourceSpan, Role> roles) {
        long shares = sharesOf(slice);
        for (long share = 0; share < shares; share++) {
            for (List<Sighting> group : readGroups(files, slice.read(), inShare(share, shares), roles)) {
                if (group.size() > 1) {
                    new EventMatcher(streams, key.reachMicros()).match(group);
                }
                for (Sighting sighting : group) {
                    if (sighting.role == Role.UNDECIDED && slice.decided().contains(sighting.micros)) {
                        verdicts.add(sighting);
                    }
                }
            }
        }
    }

    /** Consecutive files of flows overlap in time, and so do the logs of different hosts. This tells them from copies. */
    private boolean mayShareRows(List<DataFile> files, RowTimes.Slice slice) {
        long shares = sharesOf(slice);
        for (long share = 0; share < shares; share++) {
            LongPredicate isWanted = inShare(share, shares);
            SharedHashes hashes = new SharedHashes();
            scan(files, slice.read(), key.quickColumns(), (stripe, batch, index, source, micros) -> {
                long hash = key.quickHash().of(batch, index);
                if (isWanted.test(hash)) {
                    hashes.add(hash, streams.originOf(source));
                }
            });
            if (hashes.hasShared()) {
                return true;
            }
        }
        return false;
    }

    private long sharesOf(RowTimes.Slice slice) {
        return 1 + slice.rows() / (3 * SLICE_ROWS);
    }

    private static LongPredicate inShare(long share, long shares) {
        return hash -> shares == 1 || Math.floorMod(Hashes.mix(hash), shares) == share;
    }

    private Collection<List<Sighting>> readGroups(
            List<DataFile> files, Bounds window, LongPredicate isWanted, BiFunction<DataFile, SourceSpan, Role> roles) {
        Map<Sighting.Key, Sighting> sightings = new HashMap<>();
        Map<Long, List<Sighting>> groups = new HashMap<>();
        List<Column> columns =
                Stream.concat(key.columns().stream(), key.count().stream()).toList();
        scan(files, window, columns, (stripe, batch, index, source, micros) -> {
            Row row = batch.row(index);
            StoredEvent event = key.reader().apply(row);
            if (isWanted.test(event.group())) {
                Sighting.Key same = new Sighting.Key(source.id(), roles.apply(stripe.file(), source), micros, event);
                Sighting sighting =
                        sightings.computeIfAbsent(same, unused -> new Sighting(source, streams.timesOf(source), same));
                if (sighting.places.isEmpty()) {
                    groups.computeIfAbsent(event.group(), unused -> new ArrayList<>(2))
                            .add(sighting);
                }
                sighting.add(new Sighting.Place(stripe, batch.position(index) / 2, key.countOf(row)));
            }
        });
        return groups.values();
    }

    /** Reads the sources' rows in the window. The {@code wanted} columns come first in each batch. */
    private void scan(List<DataFile> files, Bounds window, List<Column> wanted, RowAction action) {
        List<Column> columns = Stream.concat(wanted.stream(), Stream.of(Table.SOURCE_ID, key.time()))
                .distinct()
                .toList();
        Filter inWindow = new Filter.Range(key.time(), window);
        Scan scan = new Scan(Shape.STORED, columns, Bounds.ALL, 0, inWindow, inWindow);
        for (Stripe stripe : Stripe.allOf(
                files.stream().filter(file -> file.span().overlaps(window)).toList())) {
            try (Batches batches = scan.open(vault, stripe)) {
                while (batches.next()) {
                    accept(stripe, batches, columns, action);
                }
            } catch (StaleSnapshotException e) {
                throw e;
            } catch (TracevaultException e) {
                onUnreadable.accept(e);
            }
        }
    }

    private void accept(Stripe stripe, Batches batch, List<Column> columns, RowAction action) {
        int sourcePlace = columns.indexOf(Table.SOURCE_ID);
        int timePlace = columns.indexOf(key.time());
        long sourceId = -1;
        SourceSpan source = null;
        for (int index = 0; index < batch.size(); index++) {
            long rowSourceId = Vectors.longAt(batch.vector(sourcePlace), index, 0);
            if (rowSourceId != sourceId) {
                sourceId = rowSourceId;
                source = sources.get(sourceId);
            }
            if (source != null) {
                action.accept(stripe, batch, index, source, Vectors.longAt(batch.vector(timePlace), index, 0));
            }
        }
    }
}
