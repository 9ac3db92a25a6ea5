package dev.tracevault.cli.server;

import dev.tracevault.cli.command.ConfigFile;
import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.StopSignal;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.DetectionOptions;
import dev.tracevault.cli.options.ThreadsOption;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.http.Role;
import dev.tracevault.http.WebServer;
import dev.tracevault.http.api.Api;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Serve the dashboard and its API, until stopped.",
            "Its tokens are TRACEVAULT_TOKEN (or one that it prints) and TRACEVAULT_MASKED_TOKEN."
        })
public final class ServeCommand implements Subcommand {
    /**
     * This field exists for the parser and the help. {@link ConfigFile} reads the file before the arguments are parsed.
     */
    @Option(
            names = ConfigFile.OPTION,
            paramLabel = "FILE",
            description = "A file of these options, one a line, as name = value.")
    @Nullable
    Path configFile;

    @Mixin
    private HttpOptions http;

    @Mixin
    private ApiOptions apiOptions;

    @Mixin
    private DetectionOptions detections;

    @Mixin
    private VaultOption vaultOption;

    @Mixin
    private ThreadsOption threads;

    public static int serve(Console console, HttpOptions http, Supplier<Api> apis) {
        try (WebServer server = http.server(console, Set.of(Role.FULL));
                Api api = apis.get()) {
            api.serveOn(server);
            String url = server.start();
            StopSignal stop = new StopSignal();
            http.tellHowToLogIn(console, url);
            console.tell("tracevault is listening on " + url);
            stop.await();
        }
        return ExitStatus.DONE;
    }

    @Override
    public int run(Console console) {
        return serve(
                console,
                http,
                () -> apiOptions.api(console, vaultOption.open(console), threads.count(), detections.value(List.of())));
    }
}
