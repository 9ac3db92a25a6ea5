package dev.tracevault.logs;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CorpusTest {
    private static final Map<String, String> LABELS = Map.ofEntries(
            Map.entry("sshd wrong_password password", "wrong_password"),
            Map.entry("sshd invalid_user password", "invalid_user"),
            Map.entry("sshd null password", "accepted"),
            Map.entry("sshd null publickey", "accepted"),
            Map.entry("sshd null keyboard-interactive", "accepted"),
            Map.entry("sshd wrong_key publickey", "failed_publickey"),
            Map.entry("sshd invalid_user none", "invalid_user_no_password"),
            Map.entry("sshd gave_up null", "closed_while_authenticating"),
            Map.entry("sshd wrong_password keyboard-interactive", "failed_keyboard_interactive"),
            Map.entry("sshd invalid_user keyboard-interactive", "invalid_user_keyboard_interactive"),
            Map.entry("sudo wrong_password password", "sudo_wrong_password"),
            Map.entry("sudo not_permitted null", "sudo_not_permitted"),
            Map.entry("sudo null null", "sudo_command"),
            Map.entry("su wrong_password password", "su_failure"));

    @Test
    void everyFormGivesItsLabelledTotals() throws IOException {
        Map<String, Long> expected = new TreeMap<>();
        for (String line : Files.readAllLines(file("forms.expected.tsv"))) {
            String[] cells = line.split("\t", -1);
            if (cells[4].matches("[1-9]\\d*")) {
                expected.merge(String.join(" ", cells[1], cells[2], cells[3]), Long.parseLong(cells[4]), Long::sum);
            }
        }
        Map<String, Long> actual = new TreeMap<>();
        for (Map<String, Object> row : read("forms.log").rows()) {
            String kind = row.get("service") + " " + row.get("reason") + " " + row.get("method");
            String key = LABELS.getOrDefault(kind, kind) + " " + row.get("user_name") + " "
                    + row.getOrDefault("src_ip", "-");
            actual.merge(key, (Long) requireNonNull(row.get("attempts")), Long::sum);
        }
        assertThat(actual).isNotEmpty().isEqualTo(expected);
    }

    @Test
    void passwordCountsMatchAnIndependentCount() throws IOException {
        List<String> expected = Files.readAllLines(file("expected.tsv"));
        assertThat(expected).hasSizeGreaterThan(1);
        for (String line : expected.subList(1, expected.size())) {
            String[] cells = line.split("\t", -1);
            Logs log = read(cells[0]);
            Map<String, Long> totals = log.totals("service", "reason", "method");
            assertThat(Stream.of(
                                    log.source().records(),
                                    totals.getOrDefault("sshd wrong_password password", 0L),
                                    totals.getOrDefault("sshd invalid_user password", 0L),
                                    log.totals("service", "outcome").getOrDefault("sshd accepted", 0L)
                                            - totals.getOrDefault("sshd null pam", 0L))
                            .map(String::valueOf))
                    .as(cells[0])
                    .containsExactly(Arrays.copyOfRange(cells, 1, 5));
        }
    }

    @Test
    void attemptsThatOnlyPamLoggedAppear() throws IOException {
        Logs log = read("Linux_2k.log");
        assertThat(log.totals("service", "outcome", "method"))
                .containsEntry("sshd failed pam", 489L)
                .containsEntry("sshd accepted pam", 36L);
        assertThat(log.rows()).filteredOn(row -> row.containsKey("src_name")).hasSize(189);
    }

    @ParameterizedTest
    @CsvSource({"ubuntu-auth.log, 0", "OpenSSH_2k.log, 1"}) // The second ends between a PAM line and sshd's own.
    void pamAddsNothingWhereSshdLogsToo(String name, long unconfirmed) throws IOException {
        Logs log = read(name);
        assertThat(log.totals("method").getOrDefault("pam", 0L)).isEqualTo(unconfirmed);
        assertThat(log.source().skipped()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"OpenSSH_2k.log", "ubuntu-auth.log", "Linux_2k.log"})
    void aLogIngestedAsItGrowsHasTheSameTotals(String name) throws IOException {
        byte[] whole = Files.readAllBytes(file(name));
        Logs growing = new Logs();
        new Random(1).ints(40, 1, whole.length).sorted().forEach(length -> growing.read(Arrays.copyOf(whole, length)));
        assertThat(growing.read(whole).totals("service", "outcome"))
                .isEqualTo(read(name).totals("service", "outcome"));
    }

    private static Logs read(String name) throws IOException {
        return new Logs().read(Files.readAllBytes(file(name)));
    }

    private static Path file(String name) {
        return Outside.corpus("auth").resolve(name);
    }
}
