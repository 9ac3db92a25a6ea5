package dev.tracevault.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.TerminalText;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a passphrase from a file or the terminal; never from an argument, which other users could see. */
public final class Passphrases {
    /** A shell script, because java.io.Console works only if standard input and output are both the terminal. */
    private static final String READ_WITHOUT_ECHO =
            "trap 'stty echo' EXIT; trap exit INT; stty -echo; printf '%s: ' \"$0\" >/dev/tty;"
                    + " IFS= read -r line; echo >/dev/tty; printf %s \"$line\"";

    private Passphrases() {}

    public static Optional<String> fromEnvironment(Console console) {
        return Optional.ofNullable(console.environment().get("TRACEVAULT_PASSPHRASE_FILE"))
                .filter(name -> !name.isEmpty())
                .map(name -> firstLineOf(Path.of(name)));
    }

    public static String firstLineOf(Path file) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(
                BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .get(),
                UTF_8.newDecoder()))) {
            String line = Objects.requireNonNullElse(lines.readLine(), "");
            if (line.isEmpty()) {
                throw new TracevaultException("the first line of " + file + " must hold the passphrase, but is empty");
            }
            return line;
        } catch (CharacterCodingException e) {
            throw new TracevaultException("the passphrase in " + file + " must be UTF-8 text", e);
        } catch (IOException e) {
            throw FileErrors.cannot("read the passphrase from", file, e);
        }
    }

    /** Prompts for a passphrase. Returns nothing if there is no terminal. */
    public static Optional<String> ask(Console console, String prompt) {
        if (!console.terminal().input() && !console.terminal().error()) {
            return Optional.empty();
        }
        return Optional.of(ProgressMeter.hiddenDuring(console, () -> readWithoutEcho(prompt)));
    }

    private static String readWithoutEcho(String prompt) {
        try {
            Process reader = new ProcessBuilder("sh", "-c", READ_WITHOUT_ECHO, TerminalText.escape(prompt))
                    .redirectInput(new File("/dev/tty"))
                    .start();
            return new String(reader.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new TracevaultException("cannot ask for a passphrase: " + e.getMessage(), e);
        }
    }

    public static String askForNew(Console console) {
        String passphrase = ask(console, "New passphrase")
                .orElseThrow(() ->
                        new UsageException("there is no terminal to ask for a passphrase; use --passphrase-file"));
        if (passphrase.isEmpty()) {
            throw new TracevaultException("the passphrase is empty");
        }
        if (!ask(console, "Again").equals(Optional.of(passphrase))) {
            throw new TracevaultException("the passphrases differ");
        }
        return passphrase;
    }
}
