package dev.tracevault.vault.overlap;

import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Estimate;
import dev.tracevault.vault.scan.Stripe;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The duplicate rows that {@code traffic} leaves out, and what the search found out about their files. */
public final class Duplicates {
    /** The positions of the duplicate rows, by {@link Stripe#id}. */
    final Map<String, BitSet> positions = new HashMap<>();

    /** For each file whose traffic another observer saw too, the time span of the rows that it was compared with. */
    final Map<String, Bounds> reachByPath = new HashMap<>();

    final Set<String> sampledPaths = new HashSet<>();
    final Set<String> twiceCapturedPaths = new HashSet<>();
    final Set<String> twiceLoggedPaths = new HashSet<>();
    boolean isHiddenByMasks;

    /** The stripes of some files, each with its duplicates. */
    public List<Stripe> stripesOf(List<DataFile> files) {
        return Stripe.allOf(files).stream()
                .map(stripe -> stripe.withDuplicates(positions.getOrDefault(stripe.id(), stripe.duplicates())))
                .toList();
    }

    /** The reason why some traffic in these files may still be counted twice, if there is one. */
    public Optional<Estimate> estimateFor(List<DataFile> files) {
        if (isHiddenByMasks) {
            return Optional.of(Estimate.MASKED_OVERLAP);
        }
        return files.stream().anyMatch(file -> sampledPaths.contains(file.path()))
                ? Optional.of(Estimate.SAMPLED_OVERLAP)
                : Optional.empty();
    }

    /** Adds what another search has found about these files. */
    void addAll(Duplicates other, List<DataFile> files) {
        for (Stripe stripe : Stripe.allOf(files)) {
            Optional.ofNullable(other.positions.get(stripe.id()))
                    .ifPresent(found -> positionsIn(stripe.id()).or(found));
        }
        for (DataFile file : files) {
            Optional.ofNullable(other.reachByPath.get(file.path()))
                    .ifPresent(reach -> reachByPath.merge(file.path(), reach, Bounds::with));
            if (other.sampledPaths.contains(file.path())) {
                sampledPaths.add(file.path());
            }
            if (other.twiceCapturedPaths.contains(file.path())) {
                twiceCapturedPaths.add(file.path());
            }
            if (other.twiceLoggedPaths.contains(file.path())) {
                twiceLoggedPaths.add(file.path());
            }
        }
        isHiddenByMasks |= other.isHiddenByMasks;
    }

    BitSet positionsIn(String stripeId) {
        return positions.computeIfAbsent(stripeId, unused -> new BitSet());
    }
}
