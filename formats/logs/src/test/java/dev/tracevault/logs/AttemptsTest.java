package dev.tracevault.logs;

import static dev.tracevault.logs.Logs.attempts;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One attempt counts once, however many lines it writes. */
class AttemptsTest {
    static final String PAM = "authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=";

    static final String PASSWORDS = """
            sshd[1]: Invalid user eve from 192.0.2.1 port 1001
            sshd[2]: pam_unix(sshd:auth): %1$sgw.example.net  user=root
            sshd[1]: pam_unix(sshd:auth): check pass; user unknown
            sshd[1]: pam_unix(sshd:auth): %1$s192.0.2.1
            sshd[2]: Failed password for root from 192.0.2.2 port 1002 ssh2
            sshd[1]: Failed password for invalid user eve from 192.0.2.1 port 1001 ssh2
            last message repeated 12 times
            sshd[2]: message repeated 5 times: [ Failed password for root from 192.0.2.2 port 1002 ssh2]
            sshd[2]: error: maximum authentication attempts exceeded for root from 192.0.2.2 port 1002 ssh2 [preauth]
            sshd[2]: PAM 5 more authentication failures; logname= uid=0 euid=0 tty=ssh ruser= rhost=gw.example.net  user=root
            sshd[1]: Connection closed by invalid user eve 192.0.2.1 port 1001 [preauth]
            """.formatted(PAM);

    static final String KEYS_ONLY = """
            sshd-session[11]: Invalid user eve from 192.0.2.11 port 1011
            sshd-auth[12]: Disconnected from invalid user eve 192.0.2.11 port 1011 [preauth]
            sshd[13]: Invalid user old from 192.0.2.13
            sshd[13]: Connection closed by 192.0.2.13 [preauth]
            sshd[14]: Connection reset by authenticating user root 192.0.2.14 port 1014 [preauth]
            sshd[15]: Failed publickey for git from 192.0.2.15 port 1015 ssh2: RSA SHA256:abc
            sshd[15]: Connection closed by authenticating user git 192.0.2.15 port 1015 [preauth]
            sshd[16]: User adm from 192.0.2.16 not allowed because not listed in AllowUsers
            sshd[16]: Connection closed by invalid user adm 192.0.2.16 port 1016 [preauth]
            """;

    static final String INTERACTIVE = """
            sshd[20]: Invalid user eve from 192.0.2.20 port 1020
            sshd[21]: pam_unix(sshd:auth): %1$s192.0.2.20
            sshd[20]: error: PAM: Authentication failure for illegal user eve from 192.0.2.20
            sshd[20]: Failed keyboard-interactive/pam for invalid user eve from 192.0.2.20 port 1020 ssh2
            sshd[22]: pam_unix(sshd:auth): %1$s192.0.2.20
            sshd[20]: error: PAM: Authentication failure for illegal user eve from 192.0.2.20
            sshd[20]: Failed keyboard-interactive/pam for invalid user eve from 192.0.2.20 port 1020 ssh2
            sshd[24]: pam_unix(sshd:auth): %1$s192.0.2.23  user=ann
            sshd[23]: error: PAM: Authentication failure for ann from 192.0.2.23
            sshd[25]: pam_unix(sshd:auth): %1$s192.0.2.23  user=ann
            sshd[23]: error: PAM: Authentication failure for ann from 192.0.2.23
            sshd[23]: Accepted keyboard-interactive/pam for ann from 192.0.2.23 port 1023 ssh2
            sshd[23]: pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)
            """.formatted(PAM);

    static final String PAM_ONLY = """
            sshd(pam_unix)[31]: %1$s192.0.2.31  user=root
            sshd[32]: pam_unix(sshd:auth): %1$s192.0.2.32
            sshd(pam_unix)[31]: 2 more authentication failures; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.31  user=root
            sshd(pam_unix)[34]: session opened for user cy by (uid=509)
            auth: pam_unix(dovecot:auth): authentication failure; logname= uid=0 euid=0 tty=dovecot ruser=bo rhost=192.0.2.33
            auth: pam_unix(dovecot:auth): authentication failure; logname= uid=0 euid=0 tty=dovecot ruser=bo rhost=192.0.2.33
            """.formatted(PAM);

    static final String PRIVILEGES = """
            sudo: pam_unix(sudo:auth): authentication failure; logname=ann uid=1000 euid=0 tty=/dev/pts/0 ruser=ann rhost=  user=ann
            sudo:      ann : 3 incorrect password attempts ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/id
            sudo: pam_unix(sudo-i:auth): authentication failure; logname=ann uid=1000 euid=0 tty=/dev/pts/0 ruser=ann rhost=  user=ann
            sudo:      ann : TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/echo user NOT in sudoers ; USER=x
            sudo: pam_unix(sudo:session): session opened for user root(uid=0) by ann(uid=1000)
            sudo:       bo : command not allowed ; PWD=/ ; USER=www ; COMMAND=/bin/sh
            su: pam_unix(su-l:auth): authentication failure; logname=bo uid=1001 euid=0 tty=pts/1 ruser=bo rhost=  user=root
            su[41]: FAILED SU (to root) bo on pts/1
            su[42]: (to root) bo on pts/1
            su: pam_unix(su-l:session): session opened for user root(uid=0) by bo(uid=1001)
            su: pam_unix(su:session): session opened for user news by (uid=0)
            CRON[43]: pam_unix(cron:session): session opened for user root by (uid=0)
            """;

    static final String ALL = PASSWORDS + KEYS_ONLY + INTERACTIVE + PAM_ONLY + PRIVILEGES;

    @Test
    void interleavedPasswordGuesses() {
        assertThat(totals(PASSWORDS))
                .containsExactly(
                        "sshd invalid_user password eve 192.0.2.1 13", "sshd wrong_password password root 192.0.2.2 6");
    }

    @Test
    void aServerThatTakesOnlyKeys() {
        assertThat(totals(KEYS_ONLY))
                .containsExactly(
                        "sshd gave_up null root 192.0.2.14 1",
                        "sshd invalid_user none adm 192.0.2.16 1",
                        "sshd invalid_user none eve 192.0.2.11 1",
                        "sshd invalid_user none old 192.0.2.13 1",
                        "sshd wrong_key publickey git 192.0.2.15 1");
    }

    @Test
    void keyboardInteractiveLoginsRunPamInOtherProcesses() {
        assertThat(totals(INTERACTIVE))
                .containsExactly(
                        "sshd invalid_user keyboard-interactive eve 192.0.2.20 2",
                        "sshd null keyboard-interactive ann 192.0.2.23 1",
                        "sshd wrong_password keyboard-interactive ann 192.0.2.23 2");
    }

    @Test
    void serversThatLogOnlyThroughPam() {
        assertThat(totals(PAM_ONLY))
                .containsExactly(
                        "dovecot invalid_user pam bo 192.0.2.33 2",
                        "sshd invalid_user pam null 192.0.2.32 1",
                        "sshd null pam cy null 1",
                        "sshd wrong_password pam root 192.0.2.31 3");
    }

    @Test
    void sudoAndSu() {
        assertThat(new Logs()
                        .read(Logs.stamped(PRIVILEGES))
                        .select("service", "reason", "user_name", "target_user", "attempts"))
                .containsExactlyInAnyOrder(
                        "sudo wrong_password ann root 3",
                        "sudo wrong_password ann null 1",
                        "sudo null ann root 1",
                        "sudo not_permitted bo www 1",
                        "su wrong_password bo root 1",
                        "su null bo root 1",
                        "su null root news 1");
    }

    @Test
    void aStackOfModulesMakesOneAttempt() {
        assertThat(totals("""
                sshd[1]: pam_unix(sshd:auth): %1$s192.0.2.1  user=ann
                sshd[1]: pam_sss(sshd:auth): authentication success; logname= uid=0 euid=0 tty=ssh ruser= rhost=192.0.2.1 user=ann
                sshd[1]: Accepted password for ann from 192.0.2.1 port 1 ssh2
                sshd[2]: pam_unix(sshd:auth): %1$s192.0.2.2  user=bo
                sshd[2]: pam_sss(sshd:auth): %1$s192.0.2.2 user=bo
                sshd[2]: Failed password for bo from 192.0.2.2 port 2 ssh2
                """.formatted(PAM)))
                .containsExactly("sshd null password ann 192.0.2.1 1", "sshd wrong_password password bo 192.0.2.2 1");
    }

    @ParameterizedTest
    @CsvSource({
        "sss sss sss verdict, 3",
        "unix sss sss sss verdict, 3",
        "sss right, 1",
        "sss sss right, 2",
        "unix sss sss right, 2",
        "unix right, 0",
        "unix winbind, 0",
        "unix krb5, 0",
        "unix unix verdict, 4"
    })
    void sudoWithDirectoryAccounts(String steps, long failures) {
        String details = "; logname=ann uid=1000 euid=0 tty=/dev/pts/0 ruser=ann rhost= user=ann";
        Map<String, String> messages = Map.of(
                "unix",
                "pam_unix(sudo:auth): authentication failure" + details,
                "sss",
                "pam_sss(sudo:auth): authentication failure" + details,
                "right",
                "pam_sss(sudo:auth): authentication success" + details,
                "winbind",
                "pam_winbind(sudo:auth): user 'ann' granted access",
                "krb5",
                "pam_krb5(sudo:auth): user ann authenticated as ann@EXAMPLE.NET",
                "verdict",
                "ann : 3 incorrect password attempts ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/id");
        String log = Stream.of(steps.split(" ", -1))
                .map(step -> "sudo: " + messages.get(step) + "\n")
                .collect(joining());
        assertThat(new Logs().read(Logs.stamped(log)).totals("reason").getOrDefault("wrong_password", 0L))
                .isEqualTo(failures);
    }

    @Test
    void connectionsThatSshdEndsBeforeAnyVerdict() {
        assertThat(totals("""
                sshd[1]: fatal: Access denied for user ann by PAM account configuration [preauth]
                sshd[2]: Failed password for bo from 192.0.2.2 port 2 ssh2
                sshd[2]: fatal: Access denied for user bo by PAM account configuration [preauth]
                sshd[3]: Disconnecting authenticating user cy 2001:db8:: port 3: Change of username or service not allowed: (cy,ssh-connection) -> (x 192.0.2.9 port 9: y,ssh-connection) [preauth]
                sshd[4]: ssh_dispatch_run_fatal: Connection from authenticating user di 192.0.2.4 port 4: Broken pipe [preauth]
                sshd[5]: error: maximum authentication attempts exceeded for ed from 192.0.2.5 port 5 ssh2 [preauth]
                sshd[5]: Disconnecting authenticating user ed 192.0.2.5 port 5: Too many authentication failures [preauth]
                """))
                .containsExactly(
                        "sshd gave_up null cy 2001:db8:: 1",
                        "sshd gave_up null di 192.0.2.4 1",
                        "sshd not_permitted null ann null 1",
                        "sshd too_many_tries null ed 192.0.2.5 1",
                        "sshd wrong_password password bo 192.0.2.2 1");
    }

    @Test
    void sudosJsonIsReportedAsLost() {
        assertThat(new Logs()
                        .read(Logs.stamped("sudo: @cee:{\"sudo\":{\"accept\":{}}}"))
                        .source()
                        .skipped())
                .isOne();
    }

    @Test
    void otherSystemsWriteTheSameAttempts() {
        String failure = "Failed password for root from 192.0.2.1 port 1 ssh2";
        assertThat(new Logs().read("""
                Mar  9 08:00:00 alpine auth.info sshd-session.pam[1]: %1$s
                Mar  9 08:00:00 solaris sshd[1]: [ID 800047 auth.info] %1$s
                Mar  9 08:00:00 aix auth|security:err|error sshd[1]: %1$s
                Mar  9 08:00:00 <auth.info> freebsd sshd[1]: %1$s
                """.formatted(failure)).totals("host"))
                .isEqualTo(Map.of("alpine", 1L, "solaris", 1L, "aix", 1L, "freebsd", 1L));
    }

    @Test
    void aReusedProcessIdIsAnotherConnection() {
        assertThat(attempts("""
                sshd[1]: Failed password for root from 192.0.2.1 port 1 ssh2
                sshd[1]: Connection closed by authenticating user root 192.0.2.1 port 2 [preauth]
                sshd[1]: Invalid user eve from 192.0.2.1
                """)).hasSize(3);
    }

    @Test
    void lastMessageMeansThatOfTheSameHost() {
        Logs log = new Logs().read("""
                Mar  9 08:00:00 a sshd[1]: Failed password for root from 192.0.2.1 port 1 ssh2
                Mar  9 08:00:01 b sshd[1]: Failed password for root from 192.0.2.2 port 1 ssh2
                Mar  9 08:00:02 b kernel: eth0 up
                Mar  9 08:00:03 a last message repeated 2 times
                Mar  9 08:00:04 b last message repeated 7 times
                Mar  9 08:00:05 c last message repeated 7 times
                Mar  9 08:00:06 a last message repeated 1 time
                """);
        assertThat(log.totals("host")).isEqualTo(Map.of("a", 4L, "b", 1L));
        assertThat(log.source().notes()).containsEntry("repeat of a message that is not in the log", 1L);
    }

    private static List<String> totals(String messages) {
        return new Logs()
                        .read(Logs.stamped(messages))
                        .totals("service", "reason", "method", "user_name", "src_ip")
                        .entrySet()
                        .stream()
                        .map(total -> total.getKey() + " " + total.getValue())
                        .toList();
    }
}
