package dev.tracevault.collector.erasure;

import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.file.DataFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What an erasure would remove. It never holds the value.
 *
 * @param sourceNames the sources' paths, for naming that evidence; none quotes the value
 * @param damaged the files of rows that are set aside, and so cannot be searched
 * @param unlisted the files that are in no commit, which cannot be searched either
 * @param leftovers how many retired and unfinished files there are, which are deleted unread
 * @param notes what else the user should know before agreeing
 */
public record ErasurePlan(
        List<ChosenRows> rows,
        List<HeldEvidence> evidence,
        Map<Long, String> sourceNames,
        List<DataFile> damaged,
        List<Path> unlisted,
        List<WaitingRecords> waiting,
        long leftovers,
        List<String> notes) {
    /**
     * The rows of one table.
     *
     * @param rowsByColumn each row counts for the first column in which the value was found
     * @param isBlanked whether the rows stay, and lose only the cells that hold the value
     */
    public record ChosenRows(Deletion deletion, Map<String, Long> rowsByColumn, boolean isBlanked) {}

    /** Why a file of evidence is listed. */
    public enum Reason {
        /** It is the copy of a source that is forgotten, and always goes with it. */
        OF_THE_SOURCE,
        HOLDS,
        MAY_HOLD,
        SET_ASIDE
    }

    /** A file of evidence that holds the value, or may. */
    public record HeldEvidence(DataFile file, OptionalLong sourceId, Reason reason) {}

    /**
     * The records of a spool or an audit journal.
     *
     * @param unreadableBytes what a crash has cut short or damaged, and may hold the value
     * @param isInUse whether a running collector or server has locked the folder
     */
    public record WaitingRecords(Path folder, long records, long unreadableBytes, boolean isInUse) {
        boolean isEmpty() {
            return records == 0 && unreadableBytes == 0;
        }
    }

    public boolean isEmpty() {
        return rows.isEmpty() && evidence.isEmpty() && !hasUnsearchable() && waiting.isEmpty() && leftovers == 0;
    }

    public boolean hasUnsearchable() {
        return !damaged.isEmpty() || !unlisted.isEmpty();
    }

    /** The evidence that the user may drop or keep. */
    public List<HeldEvidence> evidenceToChoose() {
        return evidence.stream()
                .filter(held -> held.reason() != Reason.OF_THE_SOURCE)
                .toList();
    }
}
