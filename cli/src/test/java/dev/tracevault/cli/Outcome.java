package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.output.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a command left behind. */
record Outcome(int status, String out, String err) {
    /** Runs a command in this process. */
    static Outcome of(Path vault, Path keystore, byte[] input, String... arguments) {
        return of(
                Map.of("TRACEVAULT_VAULT", vault.toString(), "TRACEVAULT_KEYSTORE", keystore.toString()),
                input,
                arguments);
    }

    static Outcome of(Map<String, String> environment, byte[] input, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = Console.of(new ByteArrayInputStream(input), out, err, Console.Terminal.NONE, environment);
        int status = Tracevault.run(console, arguments);
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    Outcome expect(int expectedStatus) {
        assertThat(status).as("exit status, after:%n%s", err).isEqualTo(expectedStatus);
        return this;
    }

    /** The lines of a TSV result, without its header. */
    List<String> rows() {
        return expect(0).out.lines().skip(1).toList();
    }
}
