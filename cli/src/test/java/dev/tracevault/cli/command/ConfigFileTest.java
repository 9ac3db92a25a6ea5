package dev.tracevault.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.cli.server.CollectCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;

class ConfigFileTest {
    @TempDir
    Path folder;

    @Test
    void readsAFileAsEditorsSaveIt() throws IOException {
        String file =
                "\uFEFFFlows=2055\r\n\r\n# Routers\r\n \tflows\u00A0= 6343 \r\ncompact = TRUE\r\nserve = false\r\n"
                        + "keep = t=SELECT ' # ' AS \"a\"";
        assertThat(optionsFrom(file))
                .containsExactly("--flows=2055", "--flows=6343", "--compact", "--keep=t=SELECT ' # ' AS \"a\"");
    }

    @Test
    void theCommandLineOverridesTheFile() throws IOException {
        assertThat(optionsFrom("flows = 2055\nsensor = a", "--flows=9995"))
                .containsExactly("--flows=9995", "--sensor=a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        flows: 2055        | expected name = value
        flows 2055         | expected name = value
        --flows = 2055     | expected name = value
        compact            | expected name = value
        [collect]          | expected name = value
        ; routers          | expected name = value
        no_totals = true   | no_totals is not an option
        config = other     | config is not an option
        compact = yes      | compact is either true or false
        sensor = "a"       | write the value without quotes
        sensor = 'a'       | write the value without quotes
        sensor = a # first | write the value without quotes, and a comment on a line of its own
        """)
    void refusesAnyOtherSyntaxAndNamesTheLine(String line, String message) {
        assertThatThrownBy(() -> optionsFrom("\n" + line))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("line 2: " + message);
    }

    private List<String> optionsFrom(String content, String... commandLine) throws IOException {
        Path file = Files.writeString(folder.resolve("options"), content);
        String[] arguments = Stream.concat(Stream.of(ConfigFile.OPTION, file.toString()), Stream.of(commandLine))
                .toArray(String[]::new);
        List<String> expanded =
                List.of(ConfigFile.expand(arguments, CommandSpec.forAnnotatedObject(new CollectCommand())));
        return expanded.subList(2, expanded.size());
    }
}
