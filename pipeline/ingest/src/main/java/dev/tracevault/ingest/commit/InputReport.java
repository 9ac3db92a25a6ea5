package dev.tracevault.ingest.commit;

import java.util.List;
import java.util.Map;

/**
 * What became of one input.
 *
 * @param notes counts by cause, of what was skipped or is otherwise worth knowing
 * @param problems why some or all of the input is not in the vault
 */
public record InputReport(
        String name,
        Status status,
        String kind,
        long bytes,
        long records,
        Map<String, Long> notes,
        List<String> problems,
        List<String> hints) {
    /** How the input relates to what the vault already held. */
    public enum Status {
        NEW,
        GROWN,
        ALREADY_INGESTED,
        UNREADABLE
    }

    /** Removes the name of another source from a message, for a reader who may not see such names. */
    public static String withoutOtherSources(String message) {
        return message.replaceFirst("(?s)the source .*", "a source in the vault");
    }

    public static InputReport unreadable(String name, String problem) {
        return new InputReport(name, Status.UNREADABLE, "unknown", 0, 0, Map.of(), List.of(problem), List.of());
    }
}
