package dev.tracevault.cli.server;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.output.Console;
import dev.tracevault.http.Role;
import dev.tracevault.http.Tokens;
import dev.tracevault.http.WebServer;
import dev.tracevault.net.TlsFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how the HTTP server listens. */
public final class HttpOptions {
    private static final String DEFAULT_ADDRESS = "127.0.0.1:8420";
    private static final Map<Role, String> TOKEN_VARIABLES = Map.of(
            Role.FULL, "TRACEVAULT_TOKEN",
            Role.MASKED, "TRACEVAULT_MASKED_TOKEN",
            Role.PUSH, "TRACEVAULT_PUSH_TOKEN",
            Role.METRICS, "TRACEVAULT_METRICS_TOKEN");

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "The HTTP server's address (default: " + DEFAULT_ADDRESS + ").")
    private @Nullable String listen;

    @Option(
            names = "--server-name",
            paramLabel = "NAME",
            description = "A host name that users reach it by, if its certificate lacks it. Repeatable.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "The server's certificate chain, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM (PKCS #8).")
    private @Nullable Path key;

    @Option(names = "--no-tls", description = "Allow plain HTTP off loopback, as behind a proxy.")
    private boolean noTls;

    private final Map<Role, String> generatedTokens = new EnumMap<>(Role.class);

    public boolean hasAddress() {
        return listen != null;
    }

    @Nullable
    TlsFiles tls() {
        if ((certificate == null) != (key == null)) {
            throw new UsageException("--tls-cert and --tls-key go together");
        }
        return certificate == null || key == null ? null : new TlsFiles(certificate, key);
    }

    /**
     * Creates the server without starting it. A token is generated for each needed role that has none in the
     * environment.
     */
    WebServer server(Console console, Set<Role> needed) {
        InetSocketAddress address = Quantities.address("--listen", Objects.requireNonNullElse(listen, DEFAULT_ADDRESS));
        TlsFiles tls = noTls ? null : tls();
        if (tls == null && !noTls && !address.getAddress().isLoopbackAddress()) {
            throw new UsageException(
                    "off loopback, tokens and data would cross the network in clear; give --tls-cert and --tls-key, or --no-tls");
        }
        Map<Role, String> tokens = new EnumMap<>(Role.class);
        TOKEN_VARIABLES.forEach((role, variable) -> tokens.put(
                role, console.environment().getOrDefault(variable, "").strip()));
        tokens.values().removeIf(String::isEmpty);
        needed.stream()
                .filter(role -> !tokens.containsKey(role))
                .forEach(role -> generatedTokens.put(role, Tokens.generate()));
        tokens.putAll(generatedTokens);
        return new WebServer(address, tls, new Tokens(tokens), names);
    }

    /** Prints the generated tokens. A token from the environment is never printed. */
    void tellHowToLogIn(Console console, String url) {
        generatedTokens.forEach((role, token) -> console.tell(
                role == Role.FULL
                        ? "Log in at " + url + "/#token=" + token
                        : "For this run, " + TOKEN_VARIABLES.get(role) + "=" + token));
    }
}
