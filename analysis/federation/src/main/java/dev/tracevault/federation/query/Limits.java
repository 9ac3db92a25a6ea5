package dev.tracevault.federation.query;

import java.time.Duration;

/**
 * The resources that a site gives to federated queries.
 *
 * @param rows the most rows that this site sends for one query
 * @param memoryBytes the limit on one query's groups and sorted rows; the DHT's items may take this much times {@code
 *     queriesAtOnce}
 */
public record Limits(int queriesAtOnce, long rows, long memoryBytes, Duration time) {
    public static final Limits STANDARD =
            new Limits(4, 1_000_000, Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 10), Duration.ofMinutes(10));
}
