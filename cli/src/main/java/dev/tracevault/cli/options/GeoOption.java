package dev.tracevault.cli.options;

import dev.tracevault.cli.output.Console;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The databases behind {@code geo_country} and {@code asn}. */
public final class GeoOption {
    @Option(
            names = "--geo",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description =
                    "A MaxMind-format database for geo_country and asn; may be repeated (default: TRACEVAULT_GEO).")
    private List<Path> files = new ArrayList<>();

    /** Whether the command line, rather than the environment, names a database. */
    public boolean isGiven() {
        return !files.isEmpty();
    }

    public List<Path> files(Console console) {
        return files.isEmpty()
                ? Stream.of(console.environment()
                                .getOrDefault("TRACEVAULT_GEO", "")
                                .split(File.pathSeparator, -1))
                        .filter(name -> !name.isEmpty())
                        .map(Path::of)
                        .toList()
                : files;
    }
}
