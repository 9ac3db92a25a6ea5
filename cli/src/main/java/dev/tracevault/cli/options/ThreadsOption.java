package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** How many cores to use. */
public final class ThreadsOption {
    private static final int MAX_THREADS = 1024;

    @Option(
            names = "--threads",
            paramLabel = "N",
            scope = ScopeType.INHERIT,
            description = "Threads to use (default: one for each core).")
    private int threads = Runtime.getRuntime().availableProcessors();

    public int count() {
        if (threads < 1 || threads > MAX_THREADS) {
            throw new UsageException("--threads must be from 1 to " + MAX_THREADS + ", not " + threads);
        }
        return threads;
    }
}
