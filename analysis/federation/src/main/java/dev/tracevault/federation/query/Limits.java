package dev.tracevault.federation.query;

import java.time.Duration;

/**
 * What a site gives to other sites' queries.
 *
 * @param rows the most that one query may send from here to its asker
 * @param memoryBytes for each query's groups and sorted rows; the DHT's items may take as much for each query at once
 */
public record Limits(int queriesAtOnce, long rows, long memoryBytes, Duration time) {
    public static final Limits STANDARD =
            new Limits(4, 1_000_000, Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 10), Duration.ofMinutes(10));
}
