package dev.tracevault.http;

import java.util.Locale;

/** What a token allows. */
public enum Role {
    FULL,
    /** Allows reading, with every encrypted column masked. */
    MASKED,
    /** Allows only uploads. */
    PUSH,
    /** Allows only reading a collector's metrics. They need a token because they contain senders' addresses. */
    METRICS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
