package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.scope.Bounds;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The log's record of a file of flows that has been checked for duplicates. See docs/internals/formats.md.
 *
 * @param isShared whether another observer saw any of the file's traffic. If not, the other fields are unused
 * @param reach the time span of the rows that were compared with the file's rows
 * @param basis a checksum of the paths of the shared files within {@code reach}. The stored duplicates are valid while
 *     it is unchanged
 * @param duplicatesPath the file that lists the duplicates; empty if there are none
 * @param isSampled whether one of the overlapping observers samples packets
 * @param isCapturedTwice whether the captures or logged connections of two sensors overlap
 * @param isLoggedTwice whether one sensor has the same connection from two kinds of log, or from a log and a capture
 */
public record OverlapState(
        boolean isShared,
        Bounds reach,
        long basis,
        String duplicatesPath,
        boolean isSampled,
        boolean isCapturedTwice,
        boolean isLoggedTwice) {
    public static final OverlapState UNSHARED = new OverlapState(false, Bounds.NONE, 0, "", false, false, false);

    /** Parses the field {@code overlaps} of a log entry or checkpoint, whose keys are the paths of files. */
    public static Map<String, OverlapState> allIn(JsonObject json) {
        if (!json.has("overlaps")) {
            return Map.of();
        }
        JsonObject byPath = json.object("overlaps");
        return byPath.fieldNames().stream()
                .collect(Collectors.toMap(path -> path, path -> fromJson(byPath.object(path))));
    }

    public static Map<String, Object> toJson(Map<String, OverlapState> byPath) {
        Map<String, Object> json = new TreeMap<>();
        byPath.forEach((path, state) -> json.put(path, state.toJson()));
        return json;
    }

    private static OverlapState fromJson(JsonObject json) {
        return json.has("basis")
                ? new OverlapState(
                        true,
                        new Bounds(json.number("firstMicros"), json.number("lastMicros")),
                        json.number("basis"),
                        json.text("duplicates"),
                        json.flag("sampled"),
                        json.flag("capturedTwice"),
                        json.has("loggedTwice") && json.flag("loggedTwice"))
                : UNSHARED;
    }

    private Map<String, Object> toJson() {
        return isShared
                ? new TreeMap<>(Map.of(
                        "firstMicros",
                        reach.first(),
                        "lastMicros",
                        reach.last(),
                        "basis",
                        basis,
                        "duplicates",
                        duplicatesPath,
                        "sampled",
                        isSampled,
                        "capturedTwice",
                        isCapturedTwice,
                        "loggedTwice",
                        isLoggedTwice))
                : Map.of();
    }
}
