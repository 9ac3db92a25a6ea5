package dev.tracevault.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Turns a file of {@code name = value} lines into options. An option on the command line overrides the file's. */
public final class ConfigFile {
    public static final String OPTION = "--config";

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_LINE_LENGTH = 16_384;
    private static final Pattern SETTING = Pattern.compile("([A-Za-z][\\w-]*)\\s*=\\s*(.*)");

    /** Other formats strip quotes and trailing comments. Here they would silently become part of the value. */
    private static final Pattern QUOTES_OR_COMMENT = Pattern.compile("^(?:\"[^\"]*\"|'[^']*')$|(?:^|\\s)[#;][^'\"]*+$");

    private ConfigFile() {}

    /** Returns the arguments, followed by the options from the file that they name with {@code --config}, if any. */
    public static String[] expand(String[] arguments, CommandSpec command) {
        List<String> words = Stream.of(arguments)
                .flatMap(word -> word.startsWith(OPTION + "=") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                .collect(Collectors.toCollection(ArrayList::new));
        int at = words.indexOf(OPTION);
        if (at >= 0 && at + 1 < words.size()) {
            Set<String> given =
                    words.stream().map(word -> word.split("=", 2)[0]).collect(Collectors.toSet());
            optionsIn(Path.of(words.get(at + 1)), command).stream()
                    .filter(option -> !given.contains(option.split("=", 2)[0]))
                    .forEach(words::add);
        }
        return words.toArray(String[]::new);
    }

    private static List<String> optionsIn(Path file, CommandSpec command) {
        List<String> lines = readLines(file);
        List<String> options = new ArrayList<>();
        for (int index = 0; index < lines.size(); index++) {
            String where = file + ", line " + (index + 1);
            if (lines.get(index).length() > MAX_LINE_LENGTH) {
                throw new UsageException(where + ": a line may have at most " + MAX_LINE_LENGTH + " characters");
            }
            // Text that is pasted from a web page often has no-break spaces.
            String line = lines.get(index).replace('\u00A0', ' ').strip();
            if (!line.isEmpty() && !line.startsWith("#")) {
                optionOf(line, command, where).ifPresent(options::add);
            }
        }
        return options;
    }

    private static List<String> readLines(Path file) {
        try (InputStream in = BOMInputStream.builder()
                .setInputStream(Files.newInputStream(file))
                .get()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UsageException(file + " is too large for a file of options, which has at most 1 MiB");
            }
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .lines()
                    .toList();
        } catch (CharacterCodingException e) {
            throw new UsageException(file + " must be UTF-8 text");
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    /** Returns nothing for a flag that the line sets to false. */
    private static Optional<String> optionOf(String line, CommandSpec command, String where) {
        Matcher setting = SETTING.matcher(line);
        if (!setting.matches()) {
            throw new UsageException(
                    where + ": expected name = value, such as listen = 8420, or a comment that starts with #");
        }
        String name = setting.group(1);
        String value = setting.group(2);
        OptionSpec option = command.findOption("--" + name.toLowerCase(Locale.ROOT));
        if (option == null || option.longestName().equals(OPTION)) {
            throw new UsageException(where + ": " + name + " is not an option that this file can set");
        }
        if (QUOTES_OR_COMMENT.matcher(value).find()) {
            throw new UsageException(where + ": write the value without quotes, and a comment on a line of its own");
        }
        if (option.arity().max() > 0) {
            return Optional.of(option.longestName() + "=" + value);
        }
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> Optional.of(option.longestName());
            case "false" -> Optional.empty();
            default -> throw new UsageException(where + ": " + name + " is either true or false");
        };
    }
}
