package dev.tracevault.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultPageTest {
    @Test
    void replacesOnlyTheNamedResults(@TempDir Path folder) throws IOException {
        String template = "<!-- a -->\n1\n<!-- end -->\nprose\n<!-- b -->\n%s\n<!-- end -->\n";
        ResultPage page = new ResultPage(Files.writeString(folder.resolve("page.md"), template.formatted("old")));

        page.replace("b", "\n| $1 |\n");

        assertThat(page.file()).hasContent(template.formatted("| $1 |"));
        assertThatThrownBy(() -> page.replace("c", "")).hasMessageContaining("has no <!-- c -->");
    }
}
