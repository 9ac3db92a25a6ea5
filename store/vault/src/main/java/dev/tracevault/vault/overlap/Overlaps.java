package dev.tracevault.vault.overlap;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.DuplicateFlows;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.OverlapState;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.write.TaskWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds the rows of {@code flows} that repeat traffic which another observer saw. Writers store the result with their
 * commits, as derived data. Readers use the stored result where it is current, and compare the rows elsewhere.
 * Thread-safe.
 */
public final class Overlaps {
    /**
     * To keep the stored duplicates current, a commit may read this many rows, or {@link #MAX_REREADING} times the
     * number of unchecked rows if that is more.
     */
    private static final long ALWAYS_READABLE_ROWS = 2_000_000;

    private static final long MAX_REREADING = 4;
    private static final int MAX_CACHED = 16;

    /** What a commit must record to bring the derived data up to date. */
    public record Update(Map<String, OverlapState> states, List<DataFile> added) {
        public static final Update NONE = new Update(Map.of(), List.of());
    }

    private final ReadableVault vault;
    private final LongConsumer suggestCompacting;

    /** Caches recent searches, as the panels of a dashboard all make the same one. */
    private final Map<DuplicateSearch.Request, Duplicates> cache = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<DuplicateSearch.Request, Duplicates> eldest) {
            return size() > MAX_CACHED;
        }
    };

    /** {@code suggestCompacting} is told how many rows a query must compare because no commit has checked them. */
    public Overlaps(ReadableVault vault, LongConsumer suggestCompacting) {
        this.suggestCompacting = suggestCompacting;
        this.vault = vault;
    }

    /** The files whose rows can affect which rows of {@code files} are duplicates. */
    public static List<DataFile> filesAround(Snapshot snapshot, List<DataFile> files) {
        Bounds reach = files.stream()
                .map(file -> snapshot.overlapState(file)
                        .map(OverlapState::reach)
                        .orElse(Bounds.NONE)
                        .with(reachOf(file)))
                .reduce(Bounds.NONE, Bounds::with);
        return snapshot.files(Flows.TABLE).stream()
                .filter(file -> file.span().overlaps(reach))
                .toList();
    }

    /**
     * Finds the duplicates in these files, among the rows that overlap {@code range} and pass the filter
     * {@code observers}.
     */
    public Duplicates find(
            Snapshot snapshot,
            List<DataFile> files,
            Bounds range,
            Deduplication deduplication,
            Filter observers,
            Runnable checkCancelled) {
        OverlapCandidates overlaps = new OverlapCandidates(snapshot);
        boolean isAsStored = deduplication == Deduplication.ONCE && observers.passesAll();
        Set<String> paths = files.stream().map(DataFile::path).collect(Collectors.toSet());
        Map<Boolean, List<DataFile>> byIsCurrent = overlaps.candidates().stream()
                .filter(file -> paths.contains(file.path()))
                .collect(Collectors.partitioningBy(file -> isAsStored && overlaps.isCurrent(file)));
        Duplicates found = new Duplicates();
        List<DataFile> stale = new ArrayList<>(requireNonNull(byIsCurrent.get(false)));
        suggestCompacting(snapshot, stale);
        stale.addAll(addStored(overlaps, requireNonNull(byIsCurrent.get(true)), found));
        for (Bounds span : OverlapCandidates.spansOf(stale, OverlapGroup.REACH_MICROS)) {
            Bounds wanted = span.widened(-OverlapGroup.REACH_MICROS).within(range);
            found.addAll(
                    search(
                            new DuplicateSearch.Request(overlaps.candidates(), wanted, deduplication, observers),
                            checkCancelled),
                    stale);
        }
        return found;
    }

    /**
     * Finds and writes the duplicates for a snapshot that is about to be committed.
     *
     * @param screened files that are known not to repeat each other
     * @param mayDefer whether to put the work off if it would mostly reread old rows, as it would on most of the
     *     collector's commits
     */
    public Update update(Snapshot snapshot, List<DataFile> screened, boolean mayDefer, Supplier<TaskWriter> writers) {
        OverlapCandidates overlaps = new OverlapCandidates(snapshot);
        List<DataFile> stale = overlaps.candidates().stream()
                .filter(file -> !overlaps.isCurrent(file))
                .toList();
        // A file that had no overlap can gain duplicates only within the spans of the other files, so its own span need
        // not be searched.
        List<DataFile> changed = stale.stream()
                .filter(file -> overlaps.state(file).isEmpty() || overlaps.isShared(file))
                .toList();
        Set<String> screenedPaths = screened.stream().map(DataFile::path).collect(Collectors.toSet());
        List<Bounds> spans = OverlapCandidates.spansOf(changed, OverlapGroup.REACH_MICROS).stream()
                .filter(span -> overlaps.candidates().stream()
                        .anyMatch(file -> file.span().overlaps(span) && !screenedPaths.contains(file.path())))
                .toList();
        if (mayDefer && !isWorthwhile(overlaps, spans)) {
            return Update.NONE;
        }
        Duplicates found = new Duplicates();
        for (Bounds span : spans) {
            Bounds wanted = span.widened(-OverlapGroup.REACH_MICROS);
            found.addAll(
                    DuplicateSearch.run(
                            vault,
                            new DuplicateSearch.Request(overlaps.candidates(), wanted, Deduplication.ONCE, Filter.ANY),
                            () -> {}),
                    stale);
        }
        Map<String, OverlapState> states = new TreeMap<>();
        changed.forEach(file -> states.put(file.path(), OverlapState.UNSHARED));
        List<DataFile> shared = stale.stream()
                .filter(file -> overlaps.isShared(file) || found.reachByPath.containsKey(file.path()))
                .toList();
        shared.forEach(
                file -> states.put(file.path(), new OverlapState(true, Bounds.NONE, 0, "", false, false, false)));
        OverlapCandidates afterwards = new OverlapCandidates(snapshot.withOverlapStates(states));
        List<DataFile> added = new ArrayList<>();
        for (List<DataFile> ofDay :
                shared.stream().collect(Collectors.groupingBy(DataFile::day)).values()) {
            try (TaskWriter writer = writers.get()) {
                Optional<DataFile> written = DuplicatesFile.write(writer, ofDay, found);
                written.ifPresent(added::add);
                for (DataFile file : ofDay) {
                    Bounds reach = reachOf(file).with(found.reachByPath.getOrDefault(file.path(), Bounds.NONE));
                    states.put(
                            file.path(),
                            new OverlapState(
                                    true,
                                    reach,
                                    afterwards.basisOf(reach),
                                    written.map(DataFile::path).orElse(""),
                                    found.sampledPaths.contains(file.path()),
                                    found.twiceCapturedPaths.contains(file.path()),
                                    found.twiceLoggedPaths.contains(file.path())));
                }
            }
        }
        return new Update(states, added);
    }

    /** What is known of the overlaps in the files that touch a range. */
    public static List<OverlapState> statesIn(Snapshot snapshot, Bounds range) {
        return snapshot.files(Flows.TABLE).stream()
                .filter(file -> file.span().overlaps(range))
                .flatMap(file -> snapshot.overlapState(file).stream())
                .toList();
    }

    /** Whether {@link #update} would have anything to store. */
    public static boolean isStale(Snapshot snapshot) {
        OverlapCandidates overlaps = new OverlapCandidates(snapshot);
        return !overlaps.candidates().stream().allMatch(overlaps::isCurrent);
    }

    /** The files of duplicates that no file of flows refers to. */
    public static List<DataFile> unusedIn(Snapshot snapshot) {
        Set<String> used = snapshot.files(Flows.TABLE).stream()
                .flatMap(file -> snapshot.overlapState(file).stream())
                .map(OverlapState::duplicatesPath)
                .collect(Collectors.toSet());
        return snapshot.files(DuplicateFlows.TABLE).stream()
                .filter(file -> !used.contains(file.path()))
                .toList();
    }

    /**
     * Adds the files' stored duplicates to {@code found}. Returns the files for which a later commit has deleted them.
     */
    private List<DataFile> addStored(OverlapCandidates overlaps, List<DataFile> files, Duplicates found) {
        files.stream()
                .filter(file -> overlaps.state(file).orElseThrow().isSampled())
                .forEach(file -> found.sampledPaths.add(file.path()));
        List<DataFile> lost = new ArrayList<>();
        files.stream().collect(Collectors.groupingBy(overlaps::duplicatesOf)).forEach((stored, flows) -> {
            try {
                stored.ifPresent(file -> found.addAll(DuplicatesFile.read(vault, file), flows));
            } catch (StaleSnapshotException e) {
                lost.addAll(flows);
            }
        });
        return lost;
    }

    private Duplicates search(DuplicateSearch.Request request, Runnable checkCancelled) {
        // Run one search at a time, as each may take a quarter of the heap.
        synchronized (cache) {
            return cache.computeIfAbsent(request, unused -> DuplicateSearch.run(vault, request, checkCancelled));
        }
    }

    private void suggestCompacting(Snapshot snapshot, List<DataFile> stale) {
        long uncheckedRows = stale.stream()
                .filter(file -> snapshot.overlapState(file).isEmpty())
                .mapToLong(DataFile::rows)
                .sum();
        suggestCompacting.accept(uncheckedRows);
    }

    private static boolean isWorthwhile(OverlapCandidates overlaps, List<Bounds> spans) {
        long newRows = 0;
        double rowsToRead = 0;
        for (DataFile file : overlaps.candidates()) {
            newRows += overlaps.state(file).isEmpty() ? file.rows() : 0;
            for (Bounds span : spans) {
                Bounds read = span.within(file.span());
                rowsToRead += read.isEmpty()
                        ? 0
                        : file.rows()
                                * (read.last() - read.first() + 1.0)
                                / (file.maxEndMicros() - file.minTsMicros() + 1);
            }
        }
        return rowsToRead <= Math.max(ALWAYS_READABLE_ROWS, MAX_REREADING * newRows);
    }

    private static Bounds reachOf(DataFile file) {
        return file.span().widened(OverlapGroup.REACH_MICROS);
    }
}
