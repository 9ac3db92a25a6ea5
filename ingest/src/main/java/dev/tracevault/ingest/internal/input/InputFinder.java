package dev.tracevault.ingest.internal.input;

import dev.tracevault.seal.DamagedFileException;
import dev.tracevault.seal.WrongKeyException;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.storage.internal.Places;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the user's files, folders and globs into inputs. */
public final class InputFinder {
    private static final Pattern GLOB_SYNTAX = Pattern.compile("[*?\\[{]");
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    private final BiConsumer<String, String> problems;
    private final KeyRing keys;
    private final int threads;
    private final List<Input> inputs = new ArrayList<>();

    /** {@code problems} hears the name of each path that yields nothing, and why. */
    public InputFinder(BiConsumer<String, String> problems, KeyRing keys, int threads) {
        this.keys = keys;
        this.threads = threads;
        this.problems = problems;
    }

    public Input stream(String name, InputStream content, long maxContentBytes) {
        return new PipeInput(name, content, keys, threads, maxContentBytes);
    }

    public List<Input> find(List<String> arguments, InputStream standardInput) {
        for (String argument : new LinkedHashSet<>(arguments)) {
            try {
                add(argument, standardInput);
            } catch (IOException e) {
                problems.accept(argument, explain(e));
            } catch (IllegalArgumentException e) {
                problems.accept(argument, "it is neither a path nor a valid pattern");
            }
        }
        return inputs;
    }

    /** Says why a file cannot be read, without repeating its name. */
    public static String explain(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission to read it is denied";
        }
        if (failure instanceof WrongKeyException || failure instanceof DamagedFileException) {
            return String.valueOf(failure.getMessage());
        }
        String reason = failure instanceof FileSystemException refusal ? refusal.getReason() : failure.getMessage();
        return "it cannot be read: "
                + Objects.requireNonNullElse(reason, failure.getClass().getSimpleName());
    }

    private void add(String argument, InputStream standardInput) throws IOException {
        if (argument.equals("-")) {
            inputs.add(new PipeInput("standard input", standardInput, keys, threads));
            return;
        }
        Path path = Places.of(argument);
        Matcher glob = GLOB_SYNTAX.matcher(argument);
        if (argument.isEmpty()) {
            problems.accept(argument, "the name is empty");
        } else if (Files.isDirectory(path)) {
            addAll(
                    argument,
                    walk(path, Integer.MAX_VALUE, any -> true),
                    "the folder has no files, other than hidden ones");
        } else if (!Files.exists(path) && glob.find()) {
            addAll(argument, expand(argument, glob.start()), "no file matches this pattern");
        } else if (Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            inputs.add(FileInput.of(path, Files.readAttributes(path, BasicFileAttributes.class), keys, threads));
        } else {
            inputs.add(new PipeInput(argument, new FileInputStream(path.toFile()), keys, threads));
        }
    }

    private void addAll(String argument, List<FileInput> files, String ifNone) {
        if (files.isEmpty()) {
            problems.accept(argument, ifNone);
        }
        files.stream()
                .sorted(Comparator.comparing(file -> naturalKey(file.name())))
                .forEach(inputs::add);
    }

    private List<FileInput> expand(String pattern, int firstWildcard) throws IOException {
        int nameStart = pattern.lastIndexOf('/', firstWildcard) + 1;
        Path base = Places.of(pattern.substring(0, nameStart));
        String relative = pattern.substring(nameStart);
        // As in a shell, "**/" also stands for no folder at all.
        PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + relative.replace("**/", "{**/,}"));
        int depth =
                relative.contains("**") ? Integer.MAX_VALUE : Path.of(relative).getNameCount();
        try {
            return Files.readAttributes(base, BasicFileAttributes.class).isDirectory()
                    ? walk(base, depth, path -> matcher.matches(base.relativize(path)))
                    : List.of();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Finds the wanted files and everything in wanted folders. Hidden files and vaults are not evidence. */
    private List<FileInput> walk(Path root, int depth, Predicate<Path> wanted) throws IOException {
        List<FileInput> files = new ArrayList<>();
        Files.walkFileTree(root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), depth, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                boolean left = !folder.equals(root) && (isHidden(folder) || isVault(folder));
                return left ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (isHidden(file) || !wanted.test(file) || (attributes.isDirectory() && isVault(file))) {
                    return FileVisitResult.CONTINUE;
                }
                if (attributes.isRegularFile()) {
                    files.add(FileInput.of(file, attributes, keys, threads));
                } else if (attributes.isDirectory()) {
                    files.addAll(walk(file, Integer.MAX_VALUE, any -> true));
                } else {
                    problems.accept(
                            file.toString(), "it is a broken link, a pipe or a device; to read a pipe, name it alone");
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
                problems.accept(file.toString(), explain(failure));
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }

    private static boolean isHidden(Path path) {
        return String.valueOf(path.getFileName()).startsWith(".");
    }

    private static boolean isVault(Path path) {
        return Files.exists(path.resolve("vault.json"));
    }

    /** Sorts {@code trace2} before {@code trace10}. */
    private static String naturalKey(String name) {
        return DIGITS.matcher(name)
                .replaceAll(number -> "0".repeat(Math.max(0, 20 - number.group().length())) + number.group());
    }
}
