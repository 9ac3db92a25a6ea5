package dev.tracevault.cli;

import static dev.tracevault.testing.DuckDbWork.ENDLESS;
import static dev.tracevault.testing.DuckDbWork.ENDLESS_AFTER_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Ctrl-C and closed pipes. {@code timeout} ends a command that ignores them, with a status that fails the test. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class CancelProcessesTest {
    @TempDir
    Path folder;

    private Processes shell;

    @BeforeEach
    void makeAVault() throws Exception {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        shell.run("tracevault init").expect(0);
    }

    @Test
    void aClosedPipeEndsAQueryThatHasNothingToWrite() throws Exception {
        Outcome outcome = shell.run(
                        "timeout 60 tracevault sql --format csv \"SELECT 7 AS n; " + ENDLESS + "\" | head -n 2")
                .expect(0);

        assertThat(outcome.out()).isEqualTo("n\n7\n");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void aSlowReaderOfAPipeGetsEveryRow() throws Exception {
        assertThat(shell.run("tracevault sql --format csv 'FROM range(500000)' | { read -r header; sleep 2; wc -l; }")
                        .expect(0)
                        .out())
                .isEqualTo("500000\n");
    }

    @Test
    void ctrlCInTheShellEndsAQueryAfterItsFirstRows() throws Exception {
        Outside.program("script");
        Files.writeString(folder.resolve("query"), ENDLESS_AFTER_ROWS + ";\n");
        shell.run("""
                await() { for try in $(seq 600); do grep -qs "$1" screen && return; sleep 0.1; done; return 1; }
                {
                    await 'tracevault>' && cat query && await '^20000,' || exit
                    sleep 2
                    printf '\\003'
                    await 'was cancelled' && echo 'SELECT 6 * 7;' && await '^42' && echo .quit
                } | TERM=dumb timeout 90 script -qefc 'stty cols 200 rows 50; exec tracevault sql --format csv' /dev/null > screen
                """).expect(0);
    }
}
