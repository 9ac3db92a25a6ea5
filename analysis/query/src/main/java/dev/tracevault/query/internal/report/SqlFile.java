package dev.tracevault.query.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code NAME.sql} of a report or a rule.
 *
 * @param path where a user's file is; null for a built-in one
 */
public record SqlFile(String name, String text, @Nullable Path path) {
    private static final Pattern FILE_NAME = Pattern.compile("([a-z0-9][a-z0-9_-]*)\\.sql");
    private static final Pattern FINAL_SEMICOLON = Pattern.compile(";(\\s*--.*)*\\s*\\z");
    private static final long MAX_FILE_BYTES = 1 << 20;

    /**
     * Parses the built-in files of one kind and then those in the folders, and returns the results by name. A later file
     * replaces an earlier one of the same name.
     *
     * @param kind "report" or "rule"; the built-in ones are listed in the resource {@code KINDs/index.txt}
     * @param parser throws {@link IllegalArgumentException} to say what is wrong with a file
     */
    public static <T> Map<String, T> loadAll(String kind, List<Path> folders, Function<SqlFile, T> parser) {
        Map<String, T> byName = new LinkedHashMap<>();
        for (String name : builtInNames(kind)) {
            byName.put(name, parser.apply(builtIn(kind, name)));
        }
        for (Path folder : folders) {
            for (Path path : list(kind, folder)) {
                SqlFile file = read(kind, path);
                try {
                    byName.put(file.name(), parser.apply(file));
                } catch (IllegalArgumentException e) {
                    throw new TracevaultException(
                            path + " is not a " + kind + ": " + file.locate(e) + e.getMessage(), e);
                }
            }
        }
        return byName;
    }

    static List<String> builtInNames(String kind) {
        return Resources.text(kind + "s/index.txt").lines().toList();
    }

    static SqlFile builtIn(String kind, String name) {
        return new SqlFile(name, Resources.text(kind + "s/" + name + ".sql"), null);
    }

    /** Removes the semicolon that may end a statement, so that the statement can be used as a subquery. */
    public static String withoutFinalSemicolon(String sql) {
        return FINAL_SEMICOLON.matcher(sql).replaceFirst("").strip();
    }

    private static List<Path> list(String kind, Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> files = entries.filter(file -> lowerCaseName(file).matches("[^.].*\\.sql"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new TracevaultException(folder + " has no " + kind + "s; each is a file named NAME.sql");
            }
            return files;
        } catch (NotDirectoryException e) {
            throw new TracevaultException(folder + " is a file; name the folder that holds the " + kind + "s", e);
        } catch (IOException e) {
            throw FileErrors.cannot("list", folder, e);
        }
    }

    private static SqlFile read(String kind, Path path) {
        Matcher name = FILE_NAME.matcher(lowerCaseName(path));
        try {
            if (!name.matches() || Files.size(path) > MAX_FILE_BYTES) {
                throw new TracevaultException(path + " is not a " + kind
                        + ": its name may have letters, digits, - and _, and its size is at most 1 MiB");
            }
            // SQL that was copied from a web page often has no-break spaces.
            return new SqlFile(name.group(1), readUtf8(path).replace('\u00A0', ' '), path);
        } catch (CharacterCodingException e) {
            throw new TracevaultException(path + " must be UTF-8 text", e);
        } catch (IOException e) {
            throw FileErrors.cannot("read", path, e);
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

    /** The line is found by its text, because a rule's lines are reordered before they are parsed as a report. */
    private String locate(IllegalArgumentException problem) {
        if (problem instanceof InvalidLineException invalid) {
            List<String> lines = text.lines().toList();
            for (int index = 0; index < lines.size(); index++) {
                if (lines.get(index).contains(invalid.line())) {
                    return "line " + (index + 1) + ": ";
                }
            }
        }
        return "";
    }
}
