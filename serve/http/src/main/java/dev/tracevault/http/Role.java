package dev.tracevault.http;

import java.util.Locale;

/** What a token allows. */
public enum Role {
    FULL,
    /** Reading, with every encrypted column masked. */
    MASKED,
    /** Only uploads. */
    PUSH,
    /** Only a collector's metrics, which name its senders by address. */
    METRICS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
