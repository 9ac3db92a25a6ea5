package dev.tracevault.collector.erasure.match;

/** What a search of binary data found, from least to most. */
public enum Presence {
    ABSENT,
    /** The value's few bytes occur, but where other data may spell them by chance; or some data cannot be read. */
    POSSIBLE,
    CERTAIN;

    public Presence or(Presence other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
