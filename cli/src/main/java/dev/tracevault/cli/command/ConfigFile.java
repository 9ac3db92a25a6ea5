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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Turns a file of {@code name = value} lines into options. The command line's own replace those of the same name. */
public final class ConfigFile {
    public static final String OPTION = "--config";

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_LINE_LENGTH = 16_384;
    private static final Pattern SETTING = Pattern.compile("(?:--)?([A-Za-z][\\w-]*)(?:(?:\\s*[=:]\\s*|\\s+)(.*))?");
    private static final Pattern COMMENT = Pattern.compile("\\s[#;][^'\"]*+$");
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");

    private ConfigFile() {}

    public static String[] expand(String[] arguments, CommandSpec command) {
        List<String> words = Stream.of(arguments)
                .flatMap(word -> word.startsWith(OPTION + "=") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                .collect(Collectors.toCollection(ArrayList::new));
        int at = words.indexOf(OPTION);
        if (at >= 0 && at + 1 < words.size()) {
            Set<String> given =
                    words.stream().map(word -> word.split("=", 2)[0]).collect(Collectors.toSet());
            read(Path.of(words.get(at + 1)), command).stream()
                    .filter(option -> !given.contains(option.split("=", 2)[0]))
                    .forEach(words::add);
        }
        return words.toArray(String[]::new);
    }

    private static List<String> read(Path file, CommandSpec command) {
        List<String> lines;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UsageException(file + " is too large for a file of options, which has at most 1 MiB");
            }
            lines = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\\uFEFF", "")
                    .replace('\u00A0', ' ')
                    .lines()
                    .toList();
        } catch (CharacterCodingException e) {
            throw new UsageException(file + " must be UTF-8 text");
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
        List<String> options = new ArrayList<>();
        for (int index = 0; index < lines.size(); index++) {
            String where = file + ", line " + (index + 1);
            if (lines.get(index).length() > MAX_LINE_LENGTH) {
                throw new UsageException(where + ": a line may have at most " + MAX_LINE_LENGTH + " characters");
            }
            String line = COMMENT.matcher(lines.get(index)).replaceFirst("").strip();
            if (!line.isEmpty() && !line.matches("[#;].*|\\[.*]")) {
                optionOf(line, command, where).ifPresent(options::add);
            }
        }
        return options;
    }

    private static Optional<String> optionOf(String line, CommandSpec command, String where) {
        Matcher setting = SETTING.matcher(line);
        OptionSpec option = setting.matches()
                ? command.findOption(
                        "--" + setting.group(1).toLowerCase(Locale.ROOT).replace('_', '-'))
                : null;
        if (option == null || option.longestName().equals(OPTION)) {
            throw new UsageException(where + ": expected an option's name, = and its value");
        }
        String value = Objects.requireNonNullElse(setting.group(2), "");
        value = QUOTED.matcher(value).matches() ? value.substring(1, value.length() - 1) : value;
        if (option.arity().max() > 0) {
            return Optional.of(option.longestName() + "=" + value);
        }
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "", "true", "yes", "on" -> Optional.of(option.longestName());
            case "false", "no", "off" -> Optional.empty();
            default -> throw new UsageException(where + ": " + setting.group(1) + " is either true or false");
        };
    }
}
