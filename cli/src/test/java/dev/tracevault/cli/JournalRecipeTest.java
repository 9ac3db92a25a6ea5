package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the manual's script for the journal, as it is written there. */
class JournalRecipeTest {
    /** Like the real one, it moves the cursor once it has written, and orders fields differently in each run. */
    private static final String JOURNALCTL = """
            [ "$1 $2 $3" = "-o json --cursor-file" ] || exit 64
            seen=$(cat "$4")
            tail -n +$((${seen:-0} + 1)) entries | sed "s/^{/{\\"ORDER\\":\\"$$\\",/"
            wc -l < entries > "$4"
            """;

    @TempDir
    Path folder;

    private int entries;

    @Test
    @Tag("slow")
    void noFailureLosesOrDoublesAnEntry() throws Exception {
        Processes shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        String manual = Files.readString(Outside.projectRoot().resolve("docs/reference/logins.md"));
        int start = manual.indexOf("#!/bin/sh");
        Files.writeString(folder.resolve("recipe"), manual.substring(start, manual.indexOf("```", start)));
        program("bin/journalctl", JOURNALCTL);
        String real = "PATH=${PATH#*:} ";

        for (Map.Entry<String, String> fault : List.of(
                Map.entry("tracevault", "cat > /dev/null; exit 1"),
                Map.entry("tracevault", real + "tracevault \"$@\"; kill -9 $PPID"),
                Map.entry("rm", "exit 1"),
                Map.entry("journalctl", real + "journalctl \"$@\" | head -c 200; exit 1"),
                Map.entry("mv", "kill -9 $PPID"))) {
            addEntries();
            Path broken = program("broken/" + fault.getKey(), fault.getValue());
            assertThat(shell.run("PATH=$PWD/broken:$PATH sh recipe").status()).isNotZero();
            Files.delete(broken);
        }
        shell.run("sh recipe").expect(0);

        assertThat(shell.run("sh recipe").expect(0).err()).contains("nothing to do");
        assertThat(run("", "sql", "--format=tsv", "SELECT count(*), count(DISTINCT user_name) FROM auth")
                        .rows())
                .containsExactly(entries + "\t" + entries);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "-- No entries --\n"})
    void emptyStandardInputIsNothingToDo(String input) {
        run(input, "ingest", "-").expect(0);
        run(input, "ingest", "--table=hosts", "-").expect(0);

        run(input, "ingest", "-", folder + "/missing").expect(1);
    }

    @Test
    void entriesThatNameNoProgramDoNotBlockLaterOnes() {
        run("{\"__REALTIME_TIMESTAMP\":\"1740000000000001\",\"MESSAGE\":\"x\"}\n", "ingest", "-")
                .expect(0);
    }

    @Test
    void anEmptyPushIsNothingToDo() throws Exception {
        try (RunningServer collector = new RunningServer(folder, "collect", "--listen=0")) {
            collector
                    .run("push", "-", "--to=http://127.0.0.1:" + collector.port("uploads on"))
                    .expect(0);
        }
    }

    private void addEntries() throws IOException {
        for (int last = entries + 3; entries < last; entries++) {
            Files.writeString(
                    folder.resolve("entries"),
                    """
                    {"__REALTIME_TIMESTAMP":"%d","_HOSTNAME":"gate","SYSLOG_IDENTIFIER":"sshd","_PID":"%d",\
                    "MESSAGE":"Failed password for u%2$d from 192.0.2.1 port 22 ssh2"}
                    """.formatted(1_740_000_000_000_001L + entries, entries),
                    CREATE,
                    APPEND);
        }
    }

    private Path program(String name, String script) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, "#!/bin/sh\n" + script).toFile().setExecutable(true))
                .isTrue();
        return file;
    }

    private Outcome run(String input, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), input.getBytes(UTF_8), arguments);
    }
}
