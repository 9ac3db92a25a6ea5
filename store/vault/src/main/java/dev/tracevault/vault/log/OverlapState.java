package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.scope.Bounds;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What the log says of a file of flows that has been compared with the files around it. See docs/internals/formats.md.
 *
 * @param isShared whether another observer saw any of its traffic. If not, the other fields are unused
 * @param reach the times whose rows decided which of its own are duplicates
 * @param basis a checksum of the paths of the shared files within that reach. While it holds, so do the duplicates
 * @param duplicatesPath the file that lists them; empty if there are none
 * @param isSampled whether a sampling observer was involved
 * @param isCapturedTwice whether the captures of two sensors were
 */
public record OverlapState(
        boolean isShared, Bounds reach, long basis, String duplicatesPath, boolean isSampled, boolean isCapturedTwice) {
    public static final OverlapState UNSHARED = new OverlapState(false, Bounds.NONE, 0, "", false, false);

    /** The field {@code overlaps} of a log entry or checkpoint, by path. */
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
                        json.flag("capturedTwice"))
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
                        isCapturedTwice))
                : Map.of();
    }
}
