package dev.tracevault.cli.seal;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.EngineOptions;
import dev.tracevault.cli.options.OutputFiles;
import dev.tracevault.cli.options.ThreadsOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.files.Conversion;
import dev.tracevault.seal.internal.files.ConversionJob;
import dev.tracevault.seal.internal.files.DistributedConversionJob;
import dev.tracevault.seal.internal.files.JobConfiguration;
import dev.tracevault.seal.internal.files.OutputTarget;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that {@code seal} and {@code unseal} share, and the code that runs either and prints its progress. */
final class ConversionOptions {

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "IN",
            description = "A file, a folder, a Hadoop URI, or - for standard input.")
    private @Nullable String in;

    @Parameters(index = "1", arity = "0..1", paramLabel = "OUT", description = "The same, or - for standard output.")
    private @Nullable String out;

    @Option(names = "--force", description = "Overwrite OUT if it exists.")
    private boolean force;

    @Option(
            names = "--conf",
            paramLabel = "FILE",
            description = "A Hadoop XML file that sets inputFile, encryptedFile, decryptedFile and algorithm.")
    private @Nullable Path configurationFile;

    @Mixin
    private ThreadsOption threads;

    @Mixin
    private EngineOptions engine;

    Optional<JobConfiguration> configuration() {
        return Optional.ofNullable(configurationFile).map(JobConfiguration::read);
    }

    String in(String property) {
        return orConfigured(in, property, "IN");
    }

    OutputTarget out(Console console, String property) {
        return OutputFiles.named(console, orConfigured(out, property, "OUT"), force);
    }

    boolean namesOut() {
        return out != null;
    }

    /**
     * Runs the conversion and returns the exit status. {@code doing} labels the progress bar, and {@code done} starts
     * the summary.
     */
    int run(Console console, Conversion conversion, String input, OutputTarget output, String doing, String done) {
        ConversionJob job = new ConversionJob(conversion, threads.count());
        long startNanos = System.nanoTime();
        ConversionJob.Summary summary;
        try (ProgressMeter meter = ProgressMeter.ofBytes(
                console, doing, () -> new ProgressMeter.Reading(job.doneBytes(), job.totalBytes()))) {
            summary = engine.isSpark()
                    ? runOnCluster(conversion, input, output)
                    : input.equals(OutputFiles.STANDARD_STREAM)
                            ? job.run(console.in(), "standard input", output)
                            : job.run(Places.of(input), output);
        }
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        summary.skipped()
                .forEach(entry -> console.tell("Skipped " + entry + ": it is not a "
                        + (conversion.isUnsealing()
                                ? "file whose name ends in " + Conversion.SUFFIX
                                : "regular file")));
        console.tell(done + " " + Units.count(summary.files(), "file") + ", " + Units.bytes((double) summary.bytes())
                + ", in " + Units.micros(seconds * 1e6) + " (" + Units.bytes(summary.bytes() / seconds) + "/s).");
        return summary.skipped().isEmpty() ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
    }

    private ConversionJob.Summary runOnCluster(Conversion conversion, String input, OutputTarget output) {
        if (input.equals(OutputFiles.STANDARD_STREAM)
                || (output instanceof OutputTarget.ToStream open
                        && !open.destination().equals(Destination.NOWHERE))) {
            throw new UsageException(
                    "a cluster cannot use standard input or output; name files, or use --engine local");
        }
        try (Tasks cluster = EngineOptions.fromCluster(Tasks.Provider.class).on(engine.master())) {
            return new DistributedConversionJob(conversion, cluster)
                    .run(Places.of(input), output instanceof OutputTarget.ToPath named ? named : null);
        }
    }

    private String orConfigured(@Nullable String given, String property, String label) {
        return Optional.ofNullable(given)
                .or(() -> configuration().map(configuration -> configuration.place(property)))
                .filter(name -> !name.isEmpty())
                .orElseThrow(() -> new UsageException("name " + label + ", or give --conf"));
    }
}
