package dev.tracevault.ingest;

import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Hashes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The sources that a vault holds, and those that the running ingest is adding. */
final class SourceIndex {
    private final Set<Long> ids = new HashSet<>();
    private final TreeSet<Integer> headLengths = new TreeSet<>();
    private final Map<Long, List<KnownSource>> byHeadSum = new HashMap<>();
    private final Map<Long, List<KnownSource>> byLeadSum = new HashMap<>();

    void add(KnownSource source) {
        ids.add(source.id());
        if (source.size() >= KnownSource.LEAD_BYTES) {
            byLeadSum
                    .computeIfAbsent(source.leadSum(), unused -> new ArrayList<>())
                    .add(source);
        }
        headLengths.add((int) Math.min(source.size(), Input.HEAD_BYTES));
        byHeadSum.computeIfAbsent(source.headSum(), unused -> new ArrayList<>()).add(source);
    }

    /** The sources that start as this head does, and that it may therefore repeat or continue; the longest first. */
    List<KnownSource> startingLike(byte[] head, String kind) {
        List<KnownSource> found = new ArrayList<>();
        ChunkSum sum = new ChunkSum();
        int summed = 0;
        for (int length : headLengths.headSet(head.length, true)) {
            sum.add(head, summed, length - summed);
            summed = length;
            found.addAll(byHeadSum.getOrDefault(sum.value(), List.of()));
        }
        // Every capture from one tool starts with the same header, so an empty one is the start of nothing.
        found.removeIf(source -> !source.hasRecords() && source.totalBytes() != head.length);
        found.removeIf(source -> !source.kind().equals(kind));
        found.sort(Comparator.comparingLong(KnownSource::size).reversed());
        return found;
    }

    /** The sources of which an input that ends within its head may be the start. */
    List<KnownSource> longerWithLead(long leadSum, int inputBytes, String kind) {
        return byLeadSum.getOrDefault(leadSum, List.of()).stream()
                .filter(source -> source.size() > inputBytes && source.kind().equals(kind))
                .toList();
    }

    /**
     * An unused id, with room above it for connection ids. It is the same in any vault, so that their rows compare, and
     * comes only from values that are stored in clear anyway.
     */
    long newId(long startMicros, long startOffset) {
        long state = Hashes.mix(startMicros) + startOffset;
        long id;
        do {
            id = Hashes.mix(++state) >>> 2;
        } while (ids.contains(id));
        return id;
    }
}
