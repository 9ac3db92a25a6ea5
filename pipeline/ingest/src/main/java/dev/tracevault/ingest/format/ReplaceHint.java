package dev.tracevault.ingest.format;

import dev.tracevault.model.Source;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A hint that ends in the {@code ingest --replace} command that would act on it. Whoever shows the hint adds the
 * program, the inputs, the vault and the shell's quotes.
 *
 * @param advice the text before the colon and the command, such as "to correct it"
 * @param arguments the command's options, with each word apart: {@code "--zone", "Europe/Oslo"}
 */
public record ReplaceHint(String advice, List<String> arguments) {
    /** No file name or argument can hold this character. */
    private static final String SEPARATOR = "\0";

    public ReplaceHint(String advice, String... arguments) {
        this(advice, List.of(arguments));
    }

    /** Parses one of {@link Source#hints}. The result is empty for an ordinary hint. */
    public static Optional<ReplaceHint> parse(String hint) {
        if (!hint.startsWith(SEPARATOR)) {
            return Optional.empty();
        }
        List<String> parts = List.of(hint.split(SEPARATOR, -1));
        return Optional.of(new ReplaceHint(parts.get(1), parts.subList(2, parts.size())));
    }

    /** The hint for a reader who has no file or shell at the vault, such as an uploader. */
    public String withPlaceholders() {
        return Stream.concat(Stream.of(advice + ": tracevault ingest --replace"), arguments.stream())
                .collect(Collectors.joining(" ", "", " FILE"));
    }

    /** The form in which {@link Source#hint} carries it. */
    public String encoded() {
        return Stream.concat(Stream.of(advice), arguments.stream())
                .map(part -> SEPARATOR + part.replace(SEPARATOR, "?"))
                .collect(Collectors.joining());
    }
}
