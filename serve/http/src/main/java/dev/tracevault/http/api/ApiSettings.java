package dev.tracevault.http.api;

import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.query.internal.report.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a server answers queries.
 *
 * @param memoryBytes the memory limit of each query
 * @param geoFiles MaxMind-format databases
 * @param reports the built-in reports and the user's, by name
 * @param federation creates the engine for a federated query, given a listener for which sites answered
 */
public record ApiSettings(
        Duration timeLimit,
        long memoryBytes,
        int maxRows,
        int threads,
        boolean audits,
        List<Path> geoFiles,
        Detections detections,
        Map<String, Report> reports,
        @Nullable Function<Consumer<QueryMessages.Outcome>, Engine> federation) {}
