package dev.tracevault.cluster.spi;

import dev.tracevault.seal.internal.KeyRing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs Hadoop Streaming jobs. ServiceLoader finds the implementation, which is in cluster/hadoop. */
public interface Streaming {
    /**
     * A job, described by Streaming's command-line options.
     *
     * @param arguments the options other than the files and settings
     * @param files local files for each task's working folder
     */
    record Job(List<String> arguments, List<Path> files, Map<String, String> settings) {}

    /** Returns the output folder once the job has succeeded. */
    String run(Job job, KeyRing keys, Consumer<String> notices) throws IOException;
}
