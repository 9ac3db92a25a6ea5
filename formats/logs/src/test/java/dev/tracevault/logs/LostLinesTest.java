package dev.tracevault.logs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Syslog drops lines. What is left of one attempt must not be taken for part of another. */
class LostLinesTest {
    private static final Map<String, String> MESSAGES = Map.of(
            "pam", "pam_unix(sshd:auth): " + AttemptsTest.PAM + "192.0.2.1  user=root",
            "pam-unknown", "pam_unix(sshd:auth): " + AttemptsTest.PAM + "192.0.2.1",
            "2-more",
                    "PAM 2 more authentication failures; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.1  user=root",
            "failed", "Failed password for root from 192.0.2.1 port 1 ssh2",
            "failed-elsewhere", "Failed password for root from 192.0.2.2 port 1 ssh2",
            "refused", "error: PAM: Authentication failure for root from 192.0.2.1",
            "accepted", "Accepted password for root from 192.0.2.1 port 1 ssh2",
            "invalid", "Invalid user eve from 192.0.2.1",
            "gave-up", "Connection closed by authenticating user root 192.0.2.1 port 1 [preauth]",
            "bye", "Received disconnect from 192.0.2.1: 11:  [preauth]");

    /** Each step is a second, a process id and a message. */
    @ParameterizedTest
    @CsvSource({
        "0 1 pam; 7 1 bye; 7 1 2-more; 260 2 failed, 4",
        "0 1 pam; 1 1 2-more; 2 2 failed, 4",
        "0 1 pam; 1 1 bye; 2 2 failed, 2",
        "0 1 pam; 1 1 bye; 2 2 refused, 2",
        "0 1 pam; 20 2 failed, 2",
        "0 1 pam; 20 2 accepted, 1",
        "0 1 pam; 200 2 refused, 2",
        "0 1 pam; 200 2 gave-up, 2",
        "0 1 pam; 3 1 bye; 30 1 failed, 2",
        "0 1 pam; 2 1 failed-elsewhere, 2",
        "0 - pam; 200 - failed, 2",
        "0 1 invalid; 1 1 bye; 9 2 pam-unknown, 2",
        "0 1 failed; 1 1 bye; 60 2 gave-up, 2",
        "0 1 pam; 2 1 failed; 9 1 2-more, 3",
        // Nothing is lost in these.
        "0 1 pam; 2 1 failed; 5 1 failed; 8 1 failed; 9 1 bye; 9 1 2-more, 3",
        "0 1 pam; 2 1 failed; 5 1 failed; 8 1 2-more; 8 1 failed, 3",
        "0 1 pam; 2 1 bye; 2 1 failed, 1",
        "0 2 pam; 40 1 refused, 1",
        "0 1 failed; 5 1 2-more, 1"
    })
    void everyFailureCountsOnce(String steps, long failures) {
        String log = Logs.scripted("sshd", steps, MESSAGES);
        assertThat(new Logs().read(log).totals("outcome")).containsEntry("failed", failures);
        assertThat(Logs.lineByLine(log).totals("outcome")).containsEntry("failed", failures);
    }

    @Test
    void aRepeatedDisconnectDoesNotKeepItsConnectionOpen() {
        String log = """
                2025-03-09T08:00:01Z gate sshd[5]: Invalid user x from 192.0.2.4
                2025-03-09T08:00:02Z gate sshd[5]: Received disconnect from 192.0.2.4: 11: Bye Bye [preauth]
                2025-03-09T08:01:00Z gate last message repeated 2 times
                2025-03-09T08:01:00Z gate sshd[5]: Failed password for invalid user x from 192.0.2.4 port 1000 ssh2
                """;

        assertThat(new Logs().read(log).totals("outcome")).containsEntry("failed", 2L);
    }
}
