package dev.tracevault.netflow;

/** Times that count milliseconds since an exporter started, in 32 bits that wrap every 49.7 days. */
final class Uptime {
    private Uptime() {}

    /**
     * Converts an uptime to a time, given the time of another uptime. Their difference is taken modulo 2^32 because
     * uptimes wrap, and is signed because a flow may end just after its header was made.
     */
    static long toMicros(long uptimeMillis, long knownUptimeMillis, long knownMicros) {
        return knownMicros + 1000L * (int) (uptimeMillis - knownUptimeMillis);
    }
}
