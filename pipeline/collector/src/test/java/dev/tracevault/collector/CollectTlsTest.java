package dev.tracevault.collector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.net.TlsFiles;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Syslog over TLS, from senders that use OpenSSL. */
@Tag("slow")
class CollectTlsTest {
    /** This sender writes and closes without ever reading, as simple senders do. */
    private static final String SENDER = """
            import os, socket, ssl, sys
            folder, port, version, certificate = sys.argv[1:]
            os.chdir(folder)
            tls = ssl.create_default_context(cafile="server.pem")
            tls.maximum_version = ssl.TLSVersion[version]
            if certificate != "none":
                tls.load_cert_chain(certificate + ".pem", certificate + ".key")
            with tls.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="127.0.0.1") as out:
                out.sendall(open("log", "rb").read().strip())
            """;

    private static final String CERTIFICATES = """
            new() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
                -keyout $name.key -out $name.pem "$@"; }
            cd "$1" && new server -subj /CN=server -addext subjectAltName=IP:127.0.0.1 &&
            new ca -subj /CN=ca && new member -subj /CN=member -CA ca.pem -CAkey ca.key &&
            new other-ca -subj /CN=ca && new stranger -subj /CN=member -CA other-ca.pem -CAkey other-ca.key
            """;

    @TempDir
    Path folder;

    private CollectorHarness collector;

    @BeforeEach
    void makeCollector() {
        collector = new CollectorHarness(folder);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    @Test
    void onlySendersWithACertificateFromTheClientCaAreHeardAndHeardToTheEnd() throws Exception {
        Outside.program("openssl");
        Outside.run("sh", "-c", CERTIFICATES, "sh", folder.toString());
        collector.syslogTls = new TlsFiles(folder.resolve("server.pem"), folder.resolve("server.key"));
        collector.syslogClientCa = folder.resolve("ca.pem");
        collector.start();
        String forged = AuthLines.failedLogin("forged");
        for (String version : List.of("TLSv1_2", "TLSv1_3")) {
            send(version, "none", forged);
            send(version, "stranger", forged);
            String log = IntStream.range(0, 20_000)
                    .mapToObj(line -> AuthLines.failedLogin(version + "-" + line))
                    .collect(Collectors.joining());
            assertThat(send(version, "member", log)).isTrue();
        }
        collector.stop();

        assertThat(collector.sql("SELECT count(*), count(DISTINCT user_name) FROM auth"))
                .containsExactly("40000\t40000");
        assertThat(collector.sql("SELECT sum(refused) FROM senders")).containsExactly("4");
    }

    /** Returns whether the sender saw no error. */
    private boolean send(String version, String certificate, String log) throws Exception {
        Files.writeString(folder.resolve("log"), log);
        return Outside.succeeds(
                "python3",
                "-c",
                SENDER,
                folder.toString(),
                Integer.toString(collector.syslogPort()),
                version,
                certificate);
    }
}
