package dev.tracevault.cli.ingest;

import dev.tracevault.cli.output.ShellText;
import dev.tracevault.ingest.input.Archives;
import dev.tracevault.ingest.input.InputFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Words {@code ingest --replace} commands that the user can paste into a shell.
 *
 * @param allInputs the paths that the user gave, or the names of the sources that are read from evidence
 * @param vault {@code --vault} and its value, if the user gave them
 */
record ReplaceCommandText(List<String> allInputs, List<String> vault) {
    /** The command for all of this ingest's inputs. */
    String ofAll(List<String> options) {
        return ofSome(options, allInputs);
    }

    /** The command for the inputs with these names. */
    String ofSome(List<String> options, List<String> names) {
        List<String> words = new ArrayList<>(List.of("ingest", "--replace"));
        words.addAll(options);
        names.forEach(name -> words.addAll(argumentsFor(name)));
        words.addAll(vault);
        String command = words.stream().map(ShellText::word).collect(Collectors.joining(" "));
        return (words.contains("-") ? "... | " : "") + ShellText.program() + " " + command;
    }

    private static List<String> argumentsFor(String name) {
        if (name.equals(InputFinder.STANDARD_INPUT)
                || name.startsWith(InputFinder.STANDARD_INPUT + Archives.SEPARATOR)) {
            return List.of("-");
        }
        return name.matches("source \\d+")
                ? List.of("--source", name.substring("source ".length()))
                : List.of(repeatable(name));
    }

    /** A shell's {@code <(...)} is gone by the next command, and a file named like an option would be taken for one. */
    private static String repeatable(String path) {
        if (path.startsWith("/dev/fd/")) {
            return "-";
        }
        return path.matches("(?s)[-@].+") ? "./" + path : path;
    }
}
