package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.options.Quantities;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher's arithmetic, without starting Java. */
@Tag("slow")
class MemoryDivisionTest {
    /** Prints the budget, the heap and DuckDB's part, on a machine that leaves 16 GiB. */
    private static final String DIVIDE = """
            module=cli limit=16384 limited_by='the machine'
            find_command "$@"; classify_work "$@"; find_asked_memory "$@"; size_memory
            echo "$budget $heap $duckdb"
            """;

    @TempDir
    Path folder;

    private Processes shell;

    @BeforeEach
    void createShell() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
    }

    @ParameterizedTest
    @CsvSource({
        "'', sql, 16384 1536 13696",
        "'', ingest, 16384 13328 1904",
        "'', sql --federated, 16384 13328 1904",
        "'', collect, 16384 3796 11388",
        "'', --verbose --memory 1GiB sql, 1024 277 555",
        "'', sql --memory=1GiB, 1024 277 555",
        "'', ingest -- --memory=1GiB, 16384 13328 1904",
        "'', sql --memory 1T, 16384 1536 13696",
        "TRACEVAULT_MEMORY=1GiB, sql, 1024 277 555",
        "TRACEVAULT_MEMORY=2GiB, sql --memory 1GiB, 1024 277 555",
        "TRACEVAULT_JAVA_OPTS=-Xmx500m, sql --memory 1GiB, 1024 500 332",
        "JAVA_TOOL_OPTIONS=-Xmx500m, sql --memory 1GiB, 1024 500 332",
        "TRACEVAULT_JAVA_OPTS=-XX:MaxRAMPercentage=50.0, sql --memory 1GiB, 1024 512 320",
        "TRACEVAULT_JAVA_OPTS=-Xmx8g, sql --memory 1GiB, 1024 728 104"
    })
    void dividesOneBudget(String variable, String arguments, String expected) throws Exception {
        assertThat(run(variable, DIVIDE, arguments).expect(0).out()).isEqualToIgnoringNewLines(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"800M", "1.5GiB", "2 gb", "0900Mi", "0.08T", "500000kB"})
    void readsSizesAsTheOptionsDo(String size) throws Exception {
        assertThat(run("", "read_size \"$1\"; echo $mib", "'" + size + "'").out())
                .isEqualToIgnoringNewLines(Long.toString(Quantities.bytes("--memory", size) >> 20));
    }

    @ParameterizedTest
    @CsvSource({"4000000000, with a unit", "lots, with a unit", "99999999999999999999G, with a unit", "100M, at least"})
    void refusesABadBudget(String size, String message) throws Exception {
        assertThat(run("", DIVIDE, "sql --memory " + size).expect(2).err()).contains("--memory", message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory = 1GiB", "\uFEFF Memory\t=\t1 GiB \r", "#memory=9G\nmemory\u00A0=1GiB"})
    void readsAFileOfOptionsBeforeTheEnvironment(String line) throws Exception {
        Files.writeString(folder.resolve("options"), line + "\nquery-memory = 100M\n");
        assertThat(run("TRACEVAULT_MEMORY=2G", DIVIDE, "collect --config options")
                        .out())
                .startsWith("1024 ");
    }

    @Test
    void takesTheLowestLimitOfACgroupAndItsParents() throws Exception {
        String script = "limit=16384; apply_cgroup_limits \"$1\" mount; echo $limit";
        shell.run("""
                mkdir -p mount/a/b mount/memory
                echo 0::/a/b >v2; echo max >mount/a/b/memory.max; echo 1073741824 >mount/a/memory.max
                echo 4:memory:/not/in/this/container >v1; echo 536870912 >mount/memory/memory.limit_in_bytes
                """).expect(0);

        assertThat(run("", script, "v2").out()).isEqualTo("1024\n");
        assertThat(run("", script, "v1").out()).isEqualTo("512\n");
    }

    private Outcome run(String variable, String script, String arguments) throws IOException, InterruptedException {
        Path scripts = Outside.projectRoot().resolve("cli/src/main/sh");
        Files.writeString(
                folder.resolve("script"),
                "set -euf\n. '%s/launch.sh'\n. '%s/memory.sh'\n%s".formatted(scripts, scripts, script));
        return shell.run("env -i PATH=\"$PATH\" " + variable + " sh script " + arguments);
    }
}
