package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The record that {@code repair} makes of a commit whose log entry is gone.
 *
 * @param isInCheckpoint whether a checkpoint held the commit's effect, so that nothing was lost. A reader that cannot
 *     start from such a checkpoint must not skip the commit
 * @param missing where the vault may lack rows as a result, until they are given up or expire
 */
public record LostCommit(long version, boolean isInCheckpoint, List<ChangedRange> missing) {
    /** Parses the field {@code lost} of a log entry or checkpoint. */
    static List<LostCommit> allIn(JsonObject json) {
        return json.has("lost")
                ? json.objects("lost").stream()
                        .map(one -> new LostCommit(
                                one.number("version"),
                                one.flag("inCheckpoint"),
                                one.objects("missing").stream()
                                        .map(ChangedRange::fromJson)
                                        .toList()))
                        .toList()
                : List.of();
    }

    /** The same record with only some of its ranges. */
    public LostCommit keeping(Predicate<ChangedRange> kept) {
        return new LostCommit(
                version, isInCheckpoint, missing.stream().filter(kept).toList());
    }

    boolean accountsFor(LogFault fault) {
        return fault.version() == version
                && fault.kind() == (isInCheckpoint ? LogFault.Kind.ENTRY_IN_CHECKPOINT : LogFault.Kind.LOST_ENTRY);
    }

    Map<String, Object> toJson() {
        return new TreeMap<>(Map.of(
                "version", version,
                "inCheckpoint", isInCheckpoint,
                "missing", missing.stream().map(ChangedRange::toJson).toList()));
    }
}
