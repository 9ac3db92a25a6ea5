package dev.tracevault.cli.server;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.LocalTimeOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.http.Push;
import dev.tracevault.ingest.input.EmptyPipes;
import dev.tracevault.ingest.input.Input;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Send a log, a capture or flow exports to a collector. Sending it twice adds nothing.",
            "The token comes from TRACEVAULT_PUSH_TOKEN or TRACEVAULT_TOKEN."
        })
public final class PushCommand implements Subcommand {
    @Parameters(paramLabel = "FILE", description = "A file, or - for standard input.")
    private String file = "";

    @Option(
            names = "--to",
            paramLabel = "URL",
            required = true,
            description = "The collector, such as https://vault.example.org:8443.")
    private URI server = URI.create("");

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            description = "Trust the certificates in this PEM file, instead of the system's.")
    private @Nullable Path trusted;

    @Option(names = "--no-tls", description = "Allow plain HTTP off loopback.")
    private boolean noTls;

    @Option(names = "--sensor", paramLabel = "NAME", description = "Where the input was observed; stored in each row.")
    private @Nullable String sensor;

    @Option(names = "--as", paramLabel = "flows", description = "Read a capture for the flow exports in it.")
    private @Nullable String as;

    @Mixin
    private LocalTimeOptions localTimes;

    @Override
    public int run(Console console) throws IOException {
        if (!Push.isPrivate(server) && !(noTls && server.getHost() != null && "http".equals(server.getScheme()))) {
            throw new UsageException("--to takes an https:// URL; plain http:// needs loopback or --no-tls");
        }
        String token = Stream.of("TRACEVAULT_PUSH_TOKEN", "TRACEVAULT_TOKEN")
                .map(variable ->
                        console.environment().getOrDefault(variable, "").strip())
                .filter(value -> value.matches("\\p{Graph}+"))
                .findFirst()
                .orElseThrow(() -> new UsageException("set TRACEVAULT_PUSH_TOKEN to the collector's token"));
        Push.Receipt receipt;
        try (InputStream content = file.equals("-") ? console.in() : Files.newInputStream(Path.of(file))) {
            byte[] head = content.readNBytes(Input.HEAD_BYTES);
            if (file.equals("-") && EmptyPipes.holdsNothing(head)) {
                console.tell("The input is empty; nothing to do.");
                return ExitStatus.DONE;
            }
            receipt = new Push(server, token, trusted)
                    .send(new SequenceInputStream(new ByteArrayInputStream(head), content), parameters());
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted");
        }
        console.tell(file + ": "
                + (receipt.status().equals("already_ingested")
                        ? "already ingested"
                        : receipt.storesNothing()
                                ? "nothing was stored from " + Units.count(receipt.records(), "line")
                                : Units.count(receipt.records(), "record") + " committed"));
        if (receipt.known() > 0) {
            console.tell("  The vault already held " + Units.count(receipt.known(), "record") + " of it.");
        }
        receipt.problems().forEach(problem -> console.tell("  " + problem));
        receipt.hints().forEach(hint -> console.tell("Hint: " + hint));
        return receipt.problems().isEmpty() ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
    }

    private Map<String, String> parameters() {
        Map<String, String> parameters = new TreeMap<>(Map.of("name", file.equals("-") ? "standard input" : file));
        BiConsumer<String, @Nullable Object> add =
                (name, value) -> Optional.ofNullable(value).ifPresent(given -> parameters.put(name, given.toString()));
        add.accept("sensor", sensor);
        add.accept("as", as);
        add.accept("year", localTimes.value().year());
        add.accept("zone", localTimes.value().zone());
        return parameters;
    }
}
