package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.OfficeCapture;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole processes that run out of memory, or crash. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class MemoryBudgetTest {
    private static final String LARGE_SORT = "SELECT md5(range::text) FROM range(50000000) ORDER BY 1";
    private static final String LIMIT = "SELECT current_setting('memory_limit') AS most";

    @TempDir
    Path folder;

    private Processes shell;

    @BeforeEach
    void createVault() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], "init")
                .expect(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ulimit -d 800000", "ulimit -v 1300000"})
    void underALimitSmallWorkSucceedsAndALargeSortSaysWhatToDo(String limit) throws Exception {
        OfficeCapture.write(folder.resolve("office.pcap"));
        shell.run("tracevault --version").expect(0);
        assertThat(shell.run(limit + "; tracevault ingest office.pcap &&"
                                + " tracevault sql --format tsv 'SELECT count(*) FROM sources'")
                        .rows())
                .containsExactly("1");

        ranOutOfMemory(shell.run(limit + "; tracevault sql --format csv '" + LARGE_SORT + "'"));
    }

    @Test
    void budgetBindsValuesThatDuckDbDoesNotCount() throws Exception {
        ranOutOfMemory(shell.run(
                "tracevault --memory 300M sql 'SELECT max(len(repeat(chr(65), range + 500000))) FROM range(2048)'"));
    }

    @Test
    void fullHeapSaysWhatToDoAndIsNeverDumped() throws Exception {
        ranOutOfMemory(shell.run("TRACEVAULT_JAVA_OPTS='-Xmx64m -XX:+HeapDumpOnOutOfMemoryError'"
                + " tracevault sql 'SELECT repeat(chr(65), 70000000)'"));
    }

    @Test
    void budgetThatTheLauncherCannotSeeIsRefused() throws Exception {
        assertThat(shell.run("tracevault serve --config <(echo memory = 1G)")
                        .expect(2)
                        .err())
                .contains("--memory works only");
    }

    @Test
    void serverWithMoreLargeQueriesThanFitRefusesThemAndGoesOn() throws Exception {
        Files.writeString(folder.resolve("serve.conf"), "memory = 600MiB\nquery-memory = 2G\nlisten = 127.0.0.1:0\n");
        Files.writeString(folder.resolve("large.json"), "{\"query\": \"" + LARGE_SORT + "\"}");
        Files.writeString(folder.resolve("limit.json"), "{\"query\": \"" + LIMIT + "\"}");
        Outcome outcome = shell.run("""
                export TRACEVAULT_TOKEN=a-token-for-everything
                tracevault --verbose serve --config serve.conf 2>log & server=$!
                trap 'kill $server' EXIT
                until url=$(grep 'tracevault is listening' log | grep -o 'http://[0-9.:]*'); do
                    kill -0 $server || exit 1; sleep 0.1
                done
                ask() { curl -s -H "Authorization: Bearer $TRACEVAULT_TOKEN" -d "@$1" "$url/api/sql" | tr -d '\\n'; }
                for n in 1 2 3; do ask large.json >answer$n & asking="$asking $!"; done
                wait $asking
                ask limit.json >limit
                awk '/VmHWM/ { print int($2 / 1024) }' /proc/$server/status
                """).expect(0);

        for (String answer : List.of("answer1", "answer2", "answer3")) {
            assertThat(folder.resolve(answer)).content().contains("out of memory", "--memory");
        }
        assertThat(folder.resolve("limit")).content().contains("194.0 MiB");
        assertThat(folder.resolve("log")).content().contains("Warning: --query-memory is 2G");
        assertThat(Integer.parseInt(outcome.out().strip())).as("peak MiB").isLessThan(600);
    }

    @Test
    void largeAnswersLeaveACollectorItsHeap() throws Exception {
        Files.writeString(
                folder.resolve("large.json"),
                "{\"query\": \"SELECT repeat('x', 300) || chr(8364) || range FROM range(100000)\"}");
        Files.writeString(folder.resolve("line"), AuthLines.failedLogin("ada"));

        Outcome outcome = shell.run("""
                export TRACEVAULT_TOKEN=a-token-for-everything
                tracevault collect --memory 400M --syslog 0 --serve --listen 0 --no-detect 2>log & collector=$!
                until url=$(grep 'tracevault is listening' log | grep -o 'http://[0-9.:]*'); do
                    kill -0 $collector || exit 1; sleep 0.1
                done
                for n in 1 2 3 4 5 6; do
                    curl -s -H "Authorization: Bearer $TRACEVAULT_TOKEN" -d @large.json "$url/api/sql" | tail -c 18 >answer$n &
                    asking="$asking $!"
                done
                wait $asking
                cat line >"/dev/udp/127.0.0.1/$(sed -n 's/.*syslog on udp 127.0.0.1:\\([0-9]*\\).*/\\1/p' log)"
                kill $collector
                cat answer?
                wait $collector
                """).expect(0);

        assertThat(outcome.out()).isEqualTo(",\"truncated\":true}".repeat(6));
        assertThat(shell.query("SELECT user_name FROM auth")).containsExactly("ada");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SEGV", "ABRT"})
    void crashLeavesNoFileAndNoBanner(String signal) throws Exception {
        Outcome outcome = shell.run("""
                ulimit -c "$(ulimit -H -c)"
                mkfifo statements
                tracevault sql --format csv <statements >result & query=$!
                exec 3>statements
                # More than a pipe holds, so the command is running when this returns.
                head -c 2000000 /dev/zero >&3 || exit 0
                kill -%s $query
                wait $query
                """.formatted(signal));

        assertThat(outcome.status()).isNotZero();
        assertThat(folder.resolve("result")).isEmptyFile();
        leftNoDump();
    }

    private void ranOutOfMemory(Outcome outcome) {
        assertThat(outcome.expect(1).err()).contains("out of memory", "--memory");
        assertThat(outcome.out()).isEmpty();
        leftNoDump();
    }

    /** DuckDB would spill to .tmp. */
    private void leftNoDump() {
        assertThat(folder).isDirectoryNotContaining("glob:**/{hs_err*,replay*,core*,*.hprof,.tmp}");
    }
}
