package dev.tracevault.logs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A login counts once, whether the service logged it, or PAM, or both. */
class SessionsTest {
    private static final Map<String, String> MESSAGES = Map.of(
            "accepted", "Accepted publickey for ann from 192.0.2.1 port 1 ssh2",
            "opened", "pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)",
            "opened-Ann", "pam_unix(sshd:session): session opened for user Ann by (uid=0)");

    /** Each step is a second, a process id and a message. */
    @ParameterizedTest
    @CsvSource({
        "0 1 opened, pam",
        "0 1 opened; 0 2 opened, pam pam",
        "0 1 accepted; 0 1 opened, publickey",
        "0 1 accepted; 0 1 opened-Ann, publickey",
        "0 1 accepted; 0 1 opened; 300 1 opened, publickey",
        "0 1 accepted; 1 3 opened; 9 3 opened, publickey",
        "0 - accepted; 20 - opened; 21 - opened, pam publickey",
        "0 1 opened; 0 1 accepted, publickey",
        "0 1 opened; 0 2 accepted; 0 2 opened, pam publickey",
        "0 1 accepted; 0 1 opened; 0 2 opened, pam publickey",
        "0 1 accepted; 30 2 opened, pam publickey",
        "0 1 accepted; 0 1 opened; 3000 1 opened, pam publickey"
    })
    void aSessionIsALoginUnlessSshdLoggedIt(String steps, String methods) {
        String log = Logs.scripted("sshd", steps, MESSAGES);
        List<String> expected = List.of(methods.split(" ", -1));
        Logs whole = new Logs().read(log);
        assertThat(whole.select("method")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(whole.select("service", "outcome", "user_name", "attempts")).containsOnly("sshd accepted ann 1");
        assertThat(Logs.lineByLine(log).rows()).hasSameSizeAs(expected);
    }

    @Test
    void aSessionTakesTheAddressThatPamLoggedForItsProcess() {
        assertThat(Logs.attempts("""
                sshd(pam_unix)[1]: %s192.0.2.1  user=ann
                sshd(pam_unix)[1]: session opened for user ann by (uid=0)
                sshd(pam_unix)[2]: session opened for user ann by (uid=0)
                """.formatted(AttemptsTest.PAM)))
                .containsExactlyInAnyOrder(
                        "sshd wrong_password pam ann 192.0.2.1 1",
                        "sshd null pam ann 192.0.2.1 1",
                        "sshd null pam ann null 1");
    }

    @Test
    void schedulersAndServiceManagersDoNotLogIn() {
        assertThat(Logs.attempts("""
                CRON[1]: pam_unix(cron:session): session opened for user root by (uid=0)
                crond(pam_unix)[2]: session opened for user root by (uid=0)
                systemd: pam_unix(systemd-user:session): session opened for user ann(uid=1000) by (uid=0)
                runuser: pam_unix(runuser:session): session opened for user www by (uid=0)
                login[3]: pam_unix(login:session): session opened for user ann by LOGIN(uid=0)
                """)).containsExactly("login null pam ann null 1");
    }

    @Test
    void refusedKeysShareTheirPortWithTheLoginThatFollows() {
        assertThat(new Logs().read(Logs.stamped("""
                sshd[1]: Failed publickey for bo from 192.0.2.7 port 4000 ssh2: ED25519 SHA256:A
                sshd[1]: Accepted publickey for bo from 192.0.2.7 port 4000 ssh2: ED25519 SHA256:B
                """)).select("outcome", "method", "src_ip", "src_port"))
                .containsExactly("accepted publickey 192.0.2.7 4000", "failed publickey 192.0.2.7 4000");
    }
}
