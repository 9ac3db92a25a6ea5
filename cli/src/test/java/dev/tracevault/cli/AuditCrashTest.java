package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AuditCrashTest {
    private static final String COUNT = "SELECT count(*) FROM audit WHERE request = 'top host=198.51.100.7'";

    @TempDir
    Path folder;

    @Test
    void aKillLosesNoRowOfAnAnswerAndDoublesNone() throws Exception {
        Processes shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        shell.run("tracevault init --vault vault").expect(0);
        Processes.Running killed =
                shell.start("TRACEVAULT_TOKEN=everything exec tracevault serve --vault vault --listen 0");
        try {
            RunningServer.await(() -> Files.readString(killed.err()).contains("listening"), () -> "it did not start");
            Matcher port = Pattern.compile(":(\\d+)\n").matcher(Files.readString(killed.err()));
            assertThat(port.find()).isTrue();
            ApiClient client = new ApiClient(Integer.parseInt(port.group(1)), "everything");
            for (int panel = 0; panel < 20; panel++) {
                assertThat(client.statusOf("GET /api/reports/top?host=198.51.100.7"))
                        .isEqualTo(200);
            }
        } finally {
            killed.process().destroyForcibly().waitFor();
        }
        shell.run("cp -r vault/_audit left && cat left/0/* > all").expect(0);
        assertThat(Files.readString(folder.resolve("all"), ISO_8859_1)).doesNotContain("198.51.100.7", "127.0.0.1");

        try (RunningServer next = new RunningServer(folder, "serve", "--listen=0").awaitMessage("listening")) {
            assertThat(next.sql(COUNT)).containsExactly("20");
        }

        // As after a kill between the commit and the removal of its files.
        shell.run("cp -r left/. vault/_audit").expect(0);
        try (RunningServer next = new RunningServer(folder, "serve", "--listen=0").awaitMessage("listening")) {
            assertThat(next.sql(COUNT)).containsExactly("20");
            assertThat(new ApiClient(next.port("listening on"), RunningServer.FULL_TOKEN)
                            .statusOf("GET /api/reports/top?host=198.51.100.7"))
                    .isEqualTo(200);
            next.awaitRows(COUNT, "21");
        }
    }
}
