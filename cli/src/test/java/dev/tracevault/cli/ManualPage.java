package dev.tracevault.cli;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page, and the parts of it that tests check. */
record ManualPage(Path file, String text) {
    private static final String CODE_BLOCK = "(?ms)^```.*?^```$";
    private static final String SHELL_WORD = "(?:'[^']*'|\"[^\"]*\"|[^\\s'\"|<>)#])+";
    private static final String CALL = "(?m)(?:^ *|\\| |\\$\\()(?:\\./)?tracevault((?: +" + SHELL_WORD + ")*)";

    /** Reads a page by its path from the top of the project. */
    static ManualPage read(String path) throws IOException {
        Path file = Outside.projectRoot().resolve(path);
        return new ManualPage(file, Files.readString(file));
    }

    /** The README and every page under docs/. */
    static List<ManualPage> all() throws IOException {
        List<ManualPage> pages = new ArrayList<>(List.of(read("README.md")));
        try (Stream<Path> files = Files.walk(Outside.projectRoot().resolve("docs"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".md"))
                    .sorted()
                    .toList()) {
                pages.add(read(file.toString()));
            }
        }
        return pages;
    }

    /** The arguments of each call of tracevault in some lines of shell. */
    static List<List<String>> commandsIn(String shell) {
        return find(CALL, shell.replace("\\\n", " ")).stream()
                .map(call -> find("(" + SHELL_WORD + ")", call).stream()
                        .map(word -> word.replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2"))
                        .toList())
                .toList();
    }

    /** The arguments of each call of tracevault in the page's {@code sh} blocks. */
    List<List<String>> commands() {
        return commandsIn(String.join("", codeBlocks("sh")));
    }

    List<String> codeBlocks(String language) {
        return find("(?ms)^```" + language + "\n(.*?)^```$", text);
    }

    List<String> inlineCode() {
        return find("`([^`]+)`", prose());
    }

    /** The targets of its links and images, apart from those on the web. */
    List<String> links() {
        return find("]\\((?!https?:)([^)]+)\\)", prose());
    }

    /** The anchors that GitHub gives to its headings. */
    List<String> anchors() {
        return find("(?m)^#+ (.*)", prose()).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private String prose() {
        return text.replaceAll(CODE_BLOCK, "");
    }

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Override
    public String toString() {
        return Outside.projectRoot().relativize(file).toString();
    }
}
