package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.Places;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealKeyException;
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
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns the user's files, folders and globs into inputs, which can be read until it is closed. */
public final class InputFinder implements AutoCloseable {
    /** The name of the input that {@code -} stands for. */
    public static final String STANDARD_INPUT = "standard input";

    private static final Pattern GLOB_SYNTAX = Pattern.compile("[*?\\[{]");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final int MAX_LOOKS = 3;

    private record Problem(String name, String reason) {}

    private final BiConsumer<String, String> problems;
    private final KeyRing keys;
    private final int threads;
    private final List<Input> inputs = new ArrayList<>();
    private final PinnedFiles pinned = new PinnedFiles();
    private final Set<Problem> noted = new LinkedHashSet<>();

    /** The arguments that name local files, which are cheap to list again. */
    private final Set<String> localArguments = new LinkedHashSet<>();

    /** {@code problems} is given the name of each path that yields no input, and the reason. */
    public InputFinder(BiConsumer<String, String> problems, KeyRing keys, int threads) {
        this.keys = keys;
        this.threads = threads;
        this.problems = problems;
    }

    public Input stream(String name, InputStream content, long maxContentBytes) {
        return new PipeInput(name, content, keys, threads, maxContentBytes);
    }

    /**
     * Opens the inputs. A log rotation can shift names meanwhile, so that one file is met twice and another not at all.
     * The search is therefore repeated until it finds no further file.
     */
    public List<Input> find(List<String> arguments, InputStream standardInput) {
        inputs.addAll(look(new LinkedHashSet<>(arguments), standardInput));
        List<Problem> firstProblems = List.copyOf(noted);
        Set<PinnedFile> seen = new HashSet<>();
        inputs.forEach(input -> input.file().ifPresent(seen::add));
        for (int looks = 1, known = -1; looks < MAX_LOOKS && inputs.size() > known; looks++) {
            known = inputs.size();
            for (Input input : look(List.copyOf(localArguments), standardInput)) {
                if (input.storedBytes() > 0 && input.file().filter(seen::add).isPresent()) {
                    inputs.add(input);
                }
            }
        }
        Set<String> names = inputs.stream().map(Input::name).collect(Collectors.toSet());
        firstProblems.stream()
                .filter(problem -> !names.contains(problem.name()))
                .forEach(problem -> problems.accept(problem.name(), problem.reason()));
        return inputs;
    }

    @Override
    public void close() {
        pinned.close();
    }

    /** Says why a file cannot be read, without repeating its name. */
    public static String explain(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission to read it is denied";
        }
        if (failure instanceof SealKeyException || failure instanceof SealDamageException) {
            return String.valueOf(failure.getMessage());
        }
        String reason = failure instanceof FileSystemException refusal ? refusal.getReason() : failure.getMessage();
        return "it cannot be read: "
                + Objects.requireNonNullElse(reason, failure.getClass().getSimpleName());
    }

    private List<Input> look(Collection<String> arguments, InputStream standardInput) {
        List<Input> found = new ArrayList<>();
        for (String argument : arguments) {
            try {
                found.addAll(inputsOf(argument, standardInput));
            } catch (IOException e) {
                note(argument, explain(e));
            } catch (IllegalArgumentException e) {
                note(argument, "it is neither a path nor a valid pattern");
            }
        }
        return found;
    }

    private List<? extends Input> inputsOf(String argument, InputStream standardInput) throws IOException {
        if (argument.equals("-")) {
            return List.of(new PipeInput(STANDARD_INPUT, standardInput, keys, threads));
        }
        if (argument.isEmpty()) {
            note(argument, "the name is empty");
            return List.of();
        }
        Path path = Places.of(argument);
        if (Places.isLocal(path)) {
            localArguments.add(argument);
        }
        Matcher glob = GLOB_SYNTAX.matcher(argument);
        if (glob.find() && !Files.exists(path)) {
            return inOrder(argument, expand(argument, glob.start()), "no file matches this pattern");
        }
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (attributes.isDirectory()) {
            return inOrder(
                    argument,
                    walk(path, Integer.MAX_VALUE, any -> true),
                    "the folder has no files, other than hidden ones");
        }
        if (attributes.isRegularFile()) {
            return List.of(inputOf(path, attributes));
        }
        localArguments.remove(argument);
        return List.of(new PipeInput(argument, new FileInputStream(path.toFile()), keys, threads));
    }

    private FileInput inputOf(Path file, BasicFileAttributes attributes) throws IOException {
        return FileInput.of(file, pinned.pin(file, attributes), keys, threads);
    }

    private List<FileInput> inOrder(String argument, List<FileInput> files, String ifNone) {
        if (files.isEmpty()) {
            note(argument, ifNone);
        }
        return files.stream()
                .map(file -> Map.entry(naturalKey(file.name()), file))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    private void note(String name, String reason) {
        noted.add(new Problem(name, reason));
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
                    try {
                        files.add(inputOf(file, attributes));
                    } catch (IOException e) {
                        return visitFileFailed(file, e);
                    }
                } else if (attributes.isDirectory()) {
                    files.addAll(walk(file, Integer.MAX_VALUE, any -> true));
                } else {
                    note(file.toString(), "it is a broken link, a pipe or a device; to read a pipe, name it alone");
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
                note(file.toString(), explain(failure));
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
    static String naturalKey(String name) {
        return DIGITS.matcher(name)
                .replaceAll(number -> "0".repeat(Math.max(0, 20 - number.group().length())) + number.group());
    }
}
