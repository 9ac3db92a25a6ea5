package dev.tracevault.ingest.known;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a log is cut, and in whatever order the cuts arrive, the attempts add up to those of the uncut log. */
class CutLogsTest {
    private static final String PAM = "authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=HOST";
    private static final String FAILED = "sshd[PID]: Failed password for root from HOST port PID ssh2";

    /** The lines of one connection or command. */
    private static final List<List<String>> SCRIPTS = List.of(
            List.of(
                    "sshd[PID]: Invalid user uPID from HOST port PID",
                    "sshd[PID]: pam_unix(sshd:auth): " + PAM,
                    "sshd[PID]: Failed password for invalid user uPID from HOST port PID ssh2",
                    "sshd[PID]: Connection closed by invalid user uPID HOST port PID [preauth]"),
            List.of(
                    "sshd[PID]: pam_unix(sshd:auth): " + PAM + "  user=root",
                    FAILED,
                    "sshd[PID]: message repeated 2 times: [ Failed password for root from HOST port PID ssh2]",
                    "sshd[PID]: error: maximum authentication attempts exceeded for root from HOST port PID ssh2",
                    "sshd[PID]: PAM 2 more " + PAM.replace("failure;", "failures;") + "  user=root"),
            List.of("sshd[PID]: pam_unix(sshd:auth): " + PAM + "  user=root", FAILED, FAILED, FAILED),
            List.of(
                    "sshd[PID]: Invalid user uPID from HOST port PID",
                    "sshd[PID]: Disconnected from invalid user uPID HOST port PID [preauth]"),
            List.of(
                    "sshd[PID]: Accepted publickey for ann from HOST port PID ssh2",
                    "sshd[PID]: pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)"),
            List.of(
                    "sudo: pam_unix(sudo:auth): authentication failure; logname=uPID uid=1 euid=0 tty=t ruser=uPID rhost=  user=uPID",
                    "sudo: uPID : 3 incorrect password attempts ; TTY=t ; PWD=/ ; USER=root ; COMMAND=/bin/id"),
            List.of(
                    "sudo: ann : TTY=t ; PWD=/ ; USER=root ; COMMAND=/bin/kill PID",
                    "sudo: ann : TTY=t ; PWD=/ ; USER=root ; COMMAND=/bin/kill PID ; EXIT=0"),
            List.of(
                    "su[PID]: Successful su for root by ann",
                    "su[PID]: pam_unix(su:session): session opened for user root by ann(uid=1000)"));

    @TempDir
    Path folder;

    private int vaults;

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void ofGeneratedLogs(int seed) {
        Random random = new Random(seed);
        checkCuts(generate(random), random, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Linux_2k.log", "OpenSSH_2k.log", "ubuntu-auth.log"})
    @Tag("slow")
    void ofRealLogs(String name) throws IOException {
        List<String> lines = new String(
                        Files.readAllBytes(Outside.corpus("auth").resolve(name)), UTF_8)
                .lines()
                .toList();
        checkCuts(lines, new Random(1), 3);
    }

    private void checkCuts(List<String> lines, Random random, int rounds) {
        LogVault uncut = newVault();
        long uncutId = uncut.ingest("whole.log", lines.toArray(String[]::new)).sourceId();
        Map<String, Long> expected = uncut.totals();
        for (int round = 0; round < rounds; round++) {
            LogVault vault = newVault();
            List<Path> cuts = cut(lines, random, vault);
            for (int first = 0, end; first < cuts.size(); first = end) {
                end = Math.min(cuts.size(), first + 1 + random.nextInt(4));
                vault.ingest(cuts.subList(first, end));
            }
            assertThat(vault.totals()).as("%s", cuts).isEqualTo(expected);
            if (round == rounds - 1) {
                uncut.ingest(cuts);
                assertThat(uncut.totals()).as("with the whole log first").isEqualTo(expected);
                uncut.remove(uncutId);
                assertThat(uncut.totals()).as("without the whole log").isEqualTo(expected);
            }
        }
    }

    /** The cuts cover the log. Neighbours share no line, a few or many, and the last cut is anywhere. */
    private static List<Path> cut(List<String> lines, Random random, LogVault vault) {
        List<Path> cuts = new ArrayList<>();
        int step = lines.size() / 6;
        for (int end = 0; end < lines.size(); ) {
            int shared = List.of(0, 1 + random.nextInt(6), random.nextInt(step)).get(random.nextInt(3));
            int first = Math.max(0, end - shared);
            end = Math.min(lines.size(), end + 10 + random.nextInt(step));
            cuts.add(vault.write("from" + first + "to" + end, lines.subList(first, end)));
        }
        int first = random.nextInt(lines.size() - 2 * step);
        cuts.add(vault.write("extra" + first, lines.subList(first, first + 2 * step)));
        Collections.shuffle(cuts, random);
        return cuts;
    }

    /** Interleaves scripts. Identical lines are in different seconds, since a cut between them would be ambiguous. */
    private static List<String> generate(Random random) {
        TreeMap<Long, List<String>> bySecond = new TreeMap<>();
        for (int pid = 1000; pid < 1080; pid++) {
            long second = 1_741_564_700L + random.nextInt(200);
            for (String line : SCRIPTS.get(random.nextInt(SCRIPTS.size()))) {
                second += random.nextInt(3) + (line.contains("Failed") ? 1 : 0);
                bySecond.computeIfAbsent(second, unused -> new ArrayList<>())
                        .add(Instant.ofEpochSecond(second) + " gate "
                                + line.replace("PID", Integer.toString(pid)).replace("HOST", "192.0.2." + pid % 100));
            }
        }
        return bySecond.values().stream().flatMap(List::stream).toList();
    }

    private LogVault newVault() {
        return new LogVault(folder.resolve("round" + vaults++));
    }
}
