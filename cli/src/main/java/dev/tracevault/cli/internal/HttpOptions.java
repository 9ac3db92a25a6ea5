package dev.tracevault.cli.internal;

import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.server.internal.TlsFiles;
import dev.tracevault.server.internal.http.Role;
import dev.tracevault.server.internal.http.Tokens;
import dev.tracevault.server.internal.http.WebServer;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how the HTTP server listens. */
final class HttpOptions {
    private static final Map<Role, String> TOKEN_VARIABLES =
            Map.of(Role.FULL, "TRACEVAULT_TOKEN", Role.PUSH, "TRACEVAULT_PUSH_TOKEN");

    @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Take uploads from push, and serve /metrics.")
    private @Nullable String listen;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "The server's certificate chain, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM (PKCS #8).")
    private @Nullable Path key;

    @Option(names = "--no-tls", description = "Allow plain HTTP off loopback, as behind a proxy.")
    private boolean noTls;

    @Nullable
    TlsFiles tls() {
        if ((certificate == null) != (key == null)) {
            throw new UsageException("--tls-cert and --tls-key go together");
        }
        return certificate == null || key == null ? null : new TlsFiles(certificate, key);
    }

    /** Not yet started. A token that the environment does not set is made up and shown. */
    Optional<WebServer> server(Console console) {
        if (listen == null) {
            return Optional.empty();
        }
        InetSocketAddress address = Quantities.address("--listen", listen);
        TlsFiles tls = noTls ? null : tls();
        if (tls == null && !noTls && !address.getAddress().isLoopbackAddress()) {
            throw new UsageException(
                    "off loopback, tokens and data would cross the network in clear; give --tls-cert and --tls-key, or --no-tls");
        }
        Map<Role, String> tokens = new EnumMap<>(Role.class);
        new TreeMap<>(TOKEN_VARIABLES).forEach((role, variable) -> {
            String token = console.environment().getOrDefault(variable, "");
            if (token.isEmpty()) {
                token = Tokens.generate();
                console.tell("For this run, " + variable + "=" + token);
            }
            tokens.put(role, token);
        });
        return Optional.of(new WebServer(address, tls, new Tokens(tokens)));
    }
}
