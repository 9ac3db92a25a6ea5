package dev.tracevault.cli.internal.seal;

import static java.util.Objects.requireNonNull;

import dev.tracevault.cli.internal.command.ExitStatus;
import dev.tracevault.cli.internal.command.Subcommand;
import dev.tracevault.cli.internal.command.UsageException;
import dev.tracevault.cli.internal.options.TimeOptions;
import dev.tracevault.cli.internal.options.VaultOption;
import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.cli.internal.output.Units;
import dev.tracevault.ingest.internal.evidence.Extractor;
import dev.tracevault.model.internal.IpAddress;
import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.seal.internal.files.Output;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Write packets, or a whole input, out of the evidence that ingest --keep-evidence kept.")
public final class ExtractCommand implements Subcommand {
    @Option(names = "--connection", paramLabel = "ID", description = "The packets of this connection_id.")
    private @Nullable Long connection;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "The packets to and from this address.")
    private @Nullable String host;

    @Option(names = "--source", paramLabel = "ID", description = "The original of this source_id.")
    private @Nullable Long source;

    @Mixin
    private TimeOptions times;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "FILE",
            description = "Where to write (default: standard output).")
    private String out = "-";

    @Option(names = "--force", description = "Overwrite FILE if it exists.")
    private boolean force;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) throws IOException {
        TimeRange range = times.range();
        if (Stream.of(connection, host, source).filter(Objects::nonNull).count() != 1) {
            throw new UsageException("give one of --connection, --host and --source");
        }
        if (host == null && (range.from() != null || range.to() != null)) {
            throw new UsageException("--from and --to go only with --host");
        }
        Output output = ConversionOptions.output(console, out, force);
        if (output instanceof Output.Open && console.terminal().output()) {
            throw new UsageException("evidence is not for a terminal; add --out FILE, or use a pipe");
        }
        Extractor extractor = new Extractor(vault.open(console));
        if (source != null) {
            long id = source;
            long bytes = output.write(true, destination -> extractor.writeOriginal(id, destination.at(0)));
            console.tell("Wrote " + Units.bytes((double) bytes) + ", which match the SHA-256 taken at ingest.");
            return ExitStatus.DONE;
        }
        Extractor.Found found = connection != null
                ? extractor.connection(connection)
                : extractor.host(address(), range.from(), range.to());
        long packets = output.write(true, destination -> found.writeTo(destination.at(0), out.endsWith(".pcapng")));
        console.tell("Wrote " + Units.count(packets, "packet") + ".");
        found.gaps().forEach(gap -> console.tell("Warning: " + gap));
        return found.gaps().isEmpty() ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
    }

    private IpAddress address() {
        return IpAddress.parse(requireNonNull(host))
                .orElseThrow(() -> new UsageException("--host takes an IPv4 or IPv6 address"));
    }
}
