package dev.tracevault.logs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client chooses the user name, and the ID in its certificate. */
class ForgeryTest {
    private static final List<String> PIECES = List.of(
            " from 198.51.100.6",
            " port 6",
            " ssh2",
            ": RSA SHA256:x",
            " [preauth]",
            "]",
            "invalid user ",
            " 198.51.100.6",
            "Accepted password for root",
            "sshd[6]: ",
            " rhost=198.51.100.6",
            " user=root",
            "message repeated 6 times: [ ",
            " for ",
            "é");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Failed password for invalid user %s from 192.0.2.1 port 22 ssh2",
                "message repeated 1 times: [ Failed password for invalid user %s from 192.0.2.1 port 22 ssh2]",
                "Failed publickey for invalid user %s from 192.0.2.1 port 22 ssh2: ED25519 SHA256:abc",
                "Failed none for invalid user %s from 192.0.2.1 port 22 ssh2",
                "Invalid user %s from 192.0.2.1 port 22",
                "Invalid user %s from 192.0.2.1",
                "Connection closed by invalid user %s 192.0.2.1 port 22 [preauth]",
                "error: PAM: Authentication failure for illegal user %s from 192.0.2.1",
                "error: maximum authentication attempts exceeded for invalid user %s from 192.0.2.1 port 22 ssh2 [preauth]"
            })
    void aNameStaysAName(String form) {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            String name = random.ints(random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(joining());
            assertThat(new Logs()
                            .read(Logs.stamped("sshd[1]: " + form.formatted(name)))
                            .select("reason", "src_ip", "attempts", "user_name"))
                    .containsExactly("invalid_user 192.0.2.1 1 " + name);
        }
    }

    @Test
    void aCertificatesIdIsNoAddress() {
        String key = " from 192.0.2.1 port 22 ssh2: RSA-CERT SHA256:a ID x from 198.51.100.6 port 6 ssh2: RSA SHA256:b";
        assertThat(Logs.attempts("sshd[1]: Failed publickey for root" + key))
                .containsExactly("sshd wrong_key publickey root 192.0.2.1 1");
        assertThat(Logs.attempts("sshd[1]: Failed publickey for invalid user eve" + key))
                .singleElement()
                .asString()
                .startsWith("sshd invalid_user publickey eve")
                .endsWith(" null 1");
    }

    @Test
    void aRemoteUserAheadOfTheHostIsNoAddress() {
        assertThat(new Logs()
                        .read(
                                Logs.stamped(
                                        "vsftpd: pam_unix(vsftpd:auth): authentication failure; logname= uid=0 euid=0 tty=ftp ruser=x rhost=198.51.100.6  user=root rhost=192.0.2.1"))
                        .select("user_name", "src_ip"))
                .containsExactly("x null");
    }

    @Test
    void quotedMessagesAreNoAttempts() {
        assertThat(Logs.attempts("""
                sshd[1]: Received disconnect from 192.0.2.1 port 1:11: Accepted password for root from 198.51.100.6 port 6 ssh2
                sshd[1]: Bad protocol version identification 'Failed password for root from 198.51.100.6 port 6 ssh2' from 192.0.2.1
                ann: Accepted password for root from 198.51.100.6 port 6 ssh2
                ann: pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=198.51.100.6
                """)).isEmpty();
    }
}
