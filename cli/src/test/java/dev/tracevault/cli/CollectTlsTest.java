package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Syslog over TLS, from senders that use OpenSSL. */
@Tag("slow")
class CollectTlsTest {
    /** It writes and closes without ever reading, as simple senders do. */
    private static final String SENDER = """
            import socket, ssl, sys
            port, version, certificate, log = sys.argv[1:]
            tls = ssl.create_default_context(cafile="server.pem")
            tls.maximum_version = ssl.TLSVersion[version]
            if certificate != "none":
                tls.load_cert_chain(certificate + ".pem", certificate + ".key")
            with tls.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="127.0.0.1") as out:
                out.sendall(open(log, "rb").read().strip())
            """;

    @TempDir
    Path folder;

    @Test
    void onlySendersWithACertificateFromTheClientCaAreHeardAndHeardToTheEnd() throws Exception {
        Outside.program("openssl");
        Outside.program("python3");
        Processes shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        Files.writeString(folder.resolve("send.py"), SENDER);
        shell.run("""
                        new() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
                            -keyout $name.key -out $name.pem "$@"; }
                        new server -subj /CN=server -addext subjectAltName=IP:127.0.0.1 &&
                        new ca -subj /CN=ca && new member -subj /CN=member -CA ca.pem -CAkey ca.key &&
                        new other-ca -subj /CN=ca && new stranger -subj /CN=member -CA other-ca.pem -CAkey other-ca.key
                        """).expect(0);
        String collect = "exec tracevault collect --syslog 0 --no-totals --tls-cert server.pem --tls-key server.key ";
        assertThat(shell.run(collect + "--syslog-client-ca ca.pem").expect(2).err())
                .contains("needs --syslog-tls");
        assertThat(shell.run(collect + "--syslog-tls --syslog-client-ca ca.key")
                        .expect(1)
                        .err())
                .contains("cannot read PEM certificates from ca.key");

        Processes.Running collector = shell.start(collect + "--syslog-tls --syslog-client-ca ca.pem");
        try {
            String send =
                    "python3 send.py " + collector.awaitMessage("listening").port("syslog on tls") + " ";
            Files.writeString(folder.resolve("forged"), CollectLogsTest.line("forged"));
            for (String version : new String[] {"TLSv1_2", "TLSv1_3"}) {
                shell.run(send + version + " none forged");
                shell.run(send + version + " stranger forged");
                Files.writeString(
                        folder.resolve("log"),
                        IntStream.range(0, 20_000)
                                .mapToObj(line -> CollectLogsTest.line(version + "-" + line))
                                .collect(Collectors.joining()));
                shell.run(send + version + " member log").expect(0);
            }
        } finally {
            collector.process().destroy();
        }
        collector.finish().expect(0);

        assertThat(shell.query("SELECT count(*), count(DISTINCT user_name) FROM auth"))
                .containsExactly("40000\t40000");
        assertThat(shell.query("SELECT sum(refused) FROM senders")).containsExactly("4");
    }
}
