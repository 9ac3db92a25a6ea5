package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Auth logs through whole commands. */
class LoginsTest {
    private static final String PAM_LINE =
            "Jul 19 20:31:00 gate sshd[9]: pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.9  user=ann\n";

    @TempDir
    Path folder;

    @Test
    void reportsCountEachAttemptOnce() throws IOException {
        run("ingest", "--year", "2014", write("auth.log", guesses())).expect(0);
        assertThat(report(3, "login-failures"))
                .containsExactly(
                        "hadoop wrong_password 8",
                        "attacker invalid_user 4",
                        "nestor invalid_user 1",
                        "root wrong_password 1");
        assertThat(report(2, "login-peaks")).containsExactly("2014-07-19T20:29:00Z 4", "2014-07-19T20:20:00Z 1");
        assertThat(report(3, "login-failures", "--by", "src")).containsExactly("192.0.2.1 9 2", "192.0.2.2 5 2");
        assertThat(report(3, "login-failures", "--by", "subnet")).containsExactly("192.0.2.0/24 14 2");
        assertThat(report(2, "login-failures", "--by", "host")).containsExactly("gate 14");
        assertThat(report(8, "logins")).containsExactly("hadoop 192.0.2.1 gate sshd password  1 9");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoginCountsOnceThoughTheLogWasRotatedBeforeItsSession(boolean inOneIngest) throws IOException {
        String older = write("logs/auth.log.1", """
                Jul 19 20:31:00 gate su[8]: (to root) bo on pts/1
                Jul 19 20:31:00 gate sshd[9]: Accepted password for ann from 192.0.2.9 port 9 ssh2
                """);
        write("logs/auth.log", """
                Jul 19 20:31:01 gate sshd[10]: pam_unix(sshd:session): session opened for user cy by (uid=0)
                Jul 19 20:31:01 gate sshd[9]: pam_unix(sshd:session): session opened for user ann by (uid=0)
                Jul 19 20:31:01 gate su[8]: pam_unix(su:session): session opened for user root by bo(uid=1001)
                """);
        if (!inOneIngest) {
            run("ingest", older).expect(0);
        }
        run("ingest", folder.resolve("logs").toString()).expect(0);
        assertThat(query("SELECT user_name, method, attempts FROM auth ORDER BY 1"))
                .containsExactly("ann\tpassword\t1", "bo\t\t1", "cy\tpam\t1");
    }

    @Test
    void findingsHaveTheSameTimesAsOtherResults() throws IOException {
        String guess = "Jul 19 20:31:00 gate sshd[9]: Failed password for ann from 192.0.2.9 port 9 ssh2\n";
        run("ingest", "--year", "2014", write("auth.log", guess.repeat(200))).expect(0);
        assertThat(run("detect", "brute-force", "--format=csv").out())
                .containsPattern("brute-force(,2014-07-19T[\\d:]{8}\\.\\d{6}Z){2},192.0.2.9");
    }

    @Test
    void aLogThatGrewAndWasRotatedAddsOnlyItsNewLines() throws IOException {
        String verdict = "Jul 19 20:31:02 gate sshd[9]: Failed password for ann from 192.0.2.9 port 9 ssh2\n";
        run("ingest", write("logs/auth.log", guesses() + PAM_LINE + verdict.substring(0, 65)))
                .expect(3);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("logs/auth.log.1.gz")))) {
            out.write((guesses() + PAM_LINE + verdict + verdict).getBytes(UTF_8));
        }
        write("logs/auth.log", verdict.replace("20:31", "20:32"));
        String logs = folder.resolve("logs").toString();
        assertThat(run("ingest", logs).expect(0).err()).contains("auth.log.1.gz: grown, 1 new record");
        assertThat(run("ingest", logs).expect(0).err()).contains("Nothing new");
        assertThat(query("SELECT count(*), sum(attempts) FILTER (user_name = 'ann') FROM auth"))
                .containsExactly("18\t3");
    }

    @Test
    void theSummarySaysWhatWasAssumed() throws IOException {
        String log = write("secure", PAM_LINE);
        Files.setLastModifiedTime(Path.of(log), FileTime.from(Instant.parse("2021-03-01T00:00:00Z")));
        assertThat(run("ingest", log).expect(0).err()).contains("begin in 2020", "--year", "as UTC", "--zone");
        assertThat(query("SELECT ts FROM auth")).containsExactly("2020-07-19T20:31:00Z");
    }

    @Test
    void aStatedYearIsThatOfTheOldestRotatedLog() throws IOException {
        FileTime written = FileTime.from(Instant.parse("2021-03-01T00:00:00Z"));
        Files.setLastModifiedTime(Path.of(write("logs/auth.log", PAM_LINE.replace("Jul 19", "Jan  2"))), written);
        Files.setLastModifiedTime(Path.of(write("logs/auth.log.1", PAM_LINE.replace("Jul 19", "Dec 30"))), written);
        run(
                        "ingest",
                        "--year",
                        "2015",
                        "--zone",
                        "+02:00",
                        folder.resolve("logs").toString())
                .expect(0);
        assertThat(query("SELECT ts FROM auth ORDER BY ts"))
                .containsExactly("2015-12-30T18:31:00Z", "2016-01-02T18:31:00Z");
    }

    @Test
    void aStatedYearHoldsForEachHostsLog() throws IOException {
        for (String host : List.of("a", "b")) {
            String line = PAM_LINE.replace("gate", host);
            write("logs/" + host, line.replace("Jul 19", "Jan  2") + line + line.replace("Jul 19", "Dec 20"));
        }
        run("ingest", "--year", "2015", folder.resolve("logs").toString()).expect(0);
        assertThat(query("SELECT year(ts), count(*) FROM auth GROUP BY 1")).containsExactly("2015\t6");
    }

    @Test
    void rotatedLogsJoinedNewestFirstGetAWarning() {
        String january = PAM_LINE.replace("Jul 19", "Jan  2");
        String december = PAM_LINE.replace("Jul 19", "Dec 28");
        assertThat(runWithInput(january + december, "ingest", "-").expect(0).err())
                .contains("joined newest first");
        assertThat(runWithInput(december + january, "ingest", "-").expect(0).err())
                .doesNotContain("newest first");
    }

    @Test
    void aLogWhoseLinesAreNewestFirstIsRefused() throws IOException {
        List<String> lines = new ArrayList<>(guesses().lines().toList());
        Collections.reverse(lines);
        String reversed = write("reversed.log", String.join("\n", lines) + "\n");
        assertThat(run("ingest", reversed, write("auth.log", guesses()))
                        .expect(3)
                        .err())
                .contains("newest first", "tac");
        assertThat(query("SELECT sum(attempts) FROM auth")).containsExactly("15");
    }

    @Test
    void anotherExportOfTheSameJournalAddsOnlyItsNewEntries() {
        runWithInput(journal(1, 3), "ingest", "-").expect(0);
        runWithInput(journal(1, 4), "ingest", "-").expect(0);
        runWithInput(journal(5, 7), "ingest", "-").expect(0);
        assertThat(runWithInput(journal(6, 9), "ingest", "-").expect(0).err()).contains("known");
        assertThat(query("SELECT sum(attempts) FROM auth")).containsExactly("9");
    }

    private static String journal(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(entry -> """
                {"__REALTIME_TIMESTAMP":"174150720%1$d123456","SYSLOG_IDENTIFIER":"sshd","_PID":"%1$d","MESSAGE":"Invalid user eve from 192.0.2.1"}
                """.formatted(entry))
                .collect(joining());
    }

    @Test
    void aPipeIsTheSameSourceAsItsFile() throws IOException {
        runWithInput(guesses(), "ingest", "-").expect(0);
        assertThat(run("ingest", write("auth.log", guesses())).expect(0).err()).contains("already ingested");
        assertThat(query("SELECT sum(attempts) FROM auth")).containsExactly("15");
    }

    private static String guesses() {
        return IntStream.range(0, 8)
                        .mapToObj(guess -> guess("20:10", 100 + guess, "hadoop", true))
                        .collect(joining())
                + guess("20:15", 200, "root", true)
                + guess("20:20", 300, "nestor", false)
                + IntStream.range(0, 4)
                        .mapToObj(guess -> guess("20:29", 400 + guess, "attacker", false))
                        .collect(joining())
                + "Jul 19 20:30:00 gate sshd[500]: Accepted password for hadoop from 192.0.2.1 port 500 ssh2\n";
    }

    private static String guess(String minute, int pid, String user, boolean valid) {
        String lines = valid ? """
                pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.1  user=%1$s
                Failed password for %1$s from 192.0.2.1 port %2$d ssh2
                """ : """
                Invalid user %1$s from 192.0.2.2
                pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.2
                Failed password for invalid user %1$s from 192.0.2.2 port %2$d ssh2
                """;
        return lines.formatted(user, pid)
                .lines()
                .map(line -> "Jul 19 " + minute + ":00 gate sshd[" + pid + "]: " + line + "\n")
                .collect(joining());
    }

    private String write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private List<String> report(int columns, String... arguments) {
        return run(Stream.of(List.of("report"), List.of(arguments), List.of("--format", "tsv"))
                        .flatMap(List::stream)
                        .toArray(String[]::new))
                .rows()
                .stream()
                .map(row -> String.join(" ", List.of(row.split("\t", -1)).subList(0, columns)))
                .toList();
    }

    private List<String> query(String sql) {
        return run("sql", "--format", "tsv", sql).rows();
    }

    private Outcome run(String... arguments) {
        return runWithInput("", arguments);
    }

    private Outcome runWithInput(String input, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), input.getBytes(UTF_8), arguments);
    }
}
