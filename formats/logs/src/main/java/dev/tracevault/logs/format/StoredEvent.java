package dev.tracevault.logs.format;

/**
 * What a stored row says of its event, apart from the time. Rows of different sources are compared through it, to find
 * those that stand for the same event. Equal values stand for identical records.
 */
public interface StoredEvent {
    /** How two different lines are tied to one event. */
    enum Tie {
        NONE,
        /** The lines agree, and are close in time. */
        CIRCUMSTANTIAL,
        /** The lines agree, and one process wrote both. */
        SAME_PROCESS
    }

    /** A hash that all rows of one event share. */
    long group();

    /** A value that is equal for all copies of one record. */
    Object content();

    /** Given a row with equal {@link #content}, whether anything else that is known of the two allows them to be copies. */
    default boolean mayBeCopyOf(StoredEvent other) {
        return true;
    }

    /** Given a row that {@linkplain #mayBeCopyOf may be a copy}, whether no later event could give the same record. */
    default boolean isSurelyCopyOf(StoredEvent other) {
        return false;
    }

    /** Whether the row may stand for earlier lines with its content, as {@code message repeated 5 times} does. */
    default boolean isSummary() {
        return false;
    }

    /** Whether a log that had the event's other lines too might have given a row from one of those instead. */
    default boolean isPartial() {
        return false;
    }

    /** The process that logged the line, where that tells events apart; otherwise empty. */
    default String process() {
        return "";
    }

    /** Whether this line, and another that was logged {@code gapMicros} after it, are about one event. */
    default Tie tieTo(StoredEvent later, long gapMicros) {
        return Tie.NONE;
    }
}
