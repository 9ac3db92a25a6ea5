package dev.tracevault.query.internal.detect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;

/** Loads rules: the built-in ones, named in {@code rules/index.txt}, and users' own. */
public final class Rules {
    private static final Pattern FILE_NAME = Pattern.compile("([a-z0-9][a-z0-9_-]*)\\.sql");
    private static final long MAX_FILE_BYTES = 1 << 20;

    private Rules() {}

    /** Returns the rules by name. A file in one of the folders replaces an earlier rule with the same name. */
    public static Map<String, Rule> load(List<Path> folders) {
        Map<String, Rule> rules = new LinkedHashMap<>();
        Resources.text("rules/index.txt")
                .lines()
                .forEach(name -> rules.put(
                        name, new Rule(RuleFile.parse(name, Resources.text("rules/" + name + ".sql")), Map.of())));
        folders.stream()
                .flatMap(folder -> filesIn(folder).stream())
                .map(Rules::read)
                .forEach(rule -> rules.put(rule.name(), rule));
        return rules;
    }

    private static List<Path> filesIn(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> files = entries.filter(file -> lowerCaseName(file).matches("[^.].*\\.sql"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new TracevaultException(folder + " has no rules; each is a file named NAME.sql");
            }
            return files;
        } catch (IOException e) {
            throw FileErrors.cannot("list", folder, e);
        }
    }

    private static Rule read(Path file) {
        Matcher name = FILE_NAME.matcher(lowerCaseName(file));
        try {
            if (!name.matches() || Files.size(file) > MAX_FILE_BYTES) {
                throw new IllegalArgumentException(
                        "its name may have letters, digits, - and _, and its size is at most 1 MiB");
            }
            return new Rule(RuleFile.parse(name.group(1), readUtf8(file)), Map.of());
        } catch (CharacterCodingException e) {
            throw new TracevaultException(file + " must be UTF-8 text", e);
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        } catch (IllegalArgumentException e) {
            throw new TracevaultException(file + " is not a rule: " + e.getMessage(), e);
        }
    }

    private static String readUtf8(Path file) throws IOException {
        try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readAllBytes())).toString();
        }
    }

    private static String lowerCaseName(Path file) {
        return file.getFileName().toString().toLowerCase(Locale.ROOT);
    }
}
