package dev.tracevault.ingest.commit;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Hashes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sources that a vault holds, and those that the running ingest is adding. */
public final class SourceIndex {
    private final Map<Long, KnownSource> byId = new HashMap<>();
    private final TreeSet<Integer> headLengths = new TreeSet<>();
    private final Map<Long, List<KnownSource>> byHeadSum = new HashMap<>();

    public SourceIndex(List<KnownSource> stored) {
        stored.forEach(this::add);
    }

    void add(KnownSource source) {
        byId.put(source.id(), source);
        headLengths.add((int) Math.min(source.size(), Input.HEAD_BYTES));
        byHeadSum.computeIfAbsent(source.headSum(), unused -> new ArrayList<>()).add(source);
    }

    /**
     * Returns the sources that start with the same bytes as an input, which may therefore repeat or continue them. The
     * longest comes first.
     */
    public List<KnownSource> startingLike(byte[] head, Predicate<String> kinds) {
        return startingLike(head).stream()
                .filter(source -> kinds.test(source.kind()))
                // Every capture from one tool starts with the same header, so one without packets would match them all.
                .filter(source -> source.hasRecords() || source.totalBytes() == head.length)
                .toList();
    }

    /** Returns the longest of the given sources that the content repeats or continues. */
    public Optional<KnownSource> longestPrefixOf(byte[] content, Set<Long> sourceIds) {
        return startingLike(Arrays.copyOf(content, Math.min(content.length, Input.HEAD_BYTES))).stream()
                .filter(known -> sourceIds.contains(known.id()) && known.size() <= content.length)
                .filter(known -> known.fingerprint().equals(Fingerprint.of(content, (int) known.size())))
                .findFirst();
    }

    /** Empty if the source is not listed. */
    String nameOf(long sourceId) {
        KnownSource source = byId.get(sourceId);
        return source == null ? "" : source.name();
    }

    /** Returns a source and, if it is the new part of a file that had grown, the parts before it that are listed. */
    List<KnownSource> partsUpTo(KnownSource last, List<KnownSource> longestFirst) {
        List<KnownSource> parts = new ArrayList<>(List.of(last));
        for (KnownSource source : longestFirst) {
            KnownSource next = parts.get(parts.size() - 1);
            if (next.startOffset() > source.startOffset() && next.startOffset() == source.endOffset()) {
                parts.add(source);
            }
        }
        return parts;
    }

    /**
     * Whether the vault lacks the first of these parts, or a source that held some of their packets. Other known
     * records are handed over when their holder is removed.
     */
    boolean lacksRecordsOf(List<KnownSource> parts) {
        return parts.get(parts.size() - 1).startOffset() > 0
                || parts.stream()
                        .anyMatch(part -> part.kind().matches("pcap|pcapng")
                                && !byId.keySet().containsAll(part.holderIds()));
    }

    /** The names of the given sources. */
    public Set<String> namesOf(Set<Long> sourceIds) {
        return sourceIds.stream()
                .flatMap(id -> Stream.ofNullable(byId.get(id)))
                .map(KnownSource::name)
                .collect(Collectors.toSet());
    }

    private List<KnownSource> startingLike(byte[] head) {
        List<KnownSource> found = new ArrayList<>();
        ChunkSum sum = new ChunkSum();
        int summed = 0;
        for (int length : headLengths.headSet(head.length, true)) {
            sum.add(head, summed, length - summed);
            summed = length;
            found.addAll(byHeadSum.getOrDefault(sum.value(), List.of()));
        }

        found.sort(Comparator.comparingLong(KnownSource::size).reversed());
        return found;
    }

    /**
     * Returns an unused id, with room above it for connection ids. The same input gets the same id in any vault, so
     * that rows can be compared. The id reveals nothing, as it is made from values that are stored in clear.
     */
    public long newId(long startMicros, long startOffset) {
        long state = Hashes.mix(startMicros) + startOffset;
        long id;
        do {
            id = Hashes.mix(++state) >>> 2;
        } while (byId.containsKey(id));
        return id;
    }
}
