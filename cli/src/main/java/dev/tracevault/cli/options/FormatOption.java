package dev.tracevault.cli.options;

import dev.tracevault.cli.output.Format;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** How results are written. */
public final class FormatOption {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "table (the default), csv, tsv or json.")
    public Format format = Format.TABLE;
}
