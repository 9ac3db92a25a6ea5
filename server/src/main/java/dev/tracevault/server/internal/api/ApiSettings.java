package dev.tracevault.server.internal.api;

import dev.tracevault.query.internal.detect.Detections;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How a server answers queries.
 *
 * @param memoryBytes for each query
 * @param geoFiles MaxMind-format databases
 */
public record ApiSettings(
        Duration timeLimit,
        long memoryBytes,
        int maxRows,
        int threads,
        boolean audits,
        List<Path> geoFiles,
        Detections detections) {}
