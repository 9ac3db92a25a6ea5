package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Alerts;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Tls;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtocolReportsTest {
    private TestVault data;

    @BeforeEach
    void createVault(@TempDir Path folder) {
        data = new TestVault(folder);
    }

    @Test
    void tcpRanksServersAndNamesThem() {
        data.add(Connections.TABLE, """
                ts | server_ip | server_port | protocol | state      | server_name | handshake_rtt_us | segments | retransmissions | out_of_order
                1  | 10.0.1.1  | 443         | 6        | closed     | b.example   | 100              | 10       | 5               | 0
                2  | 10.0.1.1  | 443         | 6        | closed     | b.example   | 900              | 180      | 0               | 1
                3  | 10.0.1.1  | 443         | 6        | reset      | a.example   | 200              | 9        | 0               | 0
                4  | 10.0.1.1  | 443         | 6        | refused    | -           | -                | 1        | 0               | 0
                5  | 10.0.1.1  | 443         | 17       | -          | -           | -                | -        | -               | -
                6  | 10.0.1.2  | 22          | 6        | unanswered | -           | -                | 3        | 2               | 0
                7  | 10.0.1.2  | 22          | 6        | unanswered | -           | -                | 1        | 0               | 0
                8  | 10.0.1.3  | 80          | 6        | reset      | -           | -                | 0        | 0               | 0
                """);
        data.add(Dns.TABLE, """
                ts | name        | answers
                0  | old.example | 10.0.1.1,10.0.1.2
                """);
        String busy = "10.0.1.1 443 b.example 4 0 1 200 900 2.5 0.5";
        String dead = "10.0.1.2 22 old.example 2 2 0 null null 50.0 0.0";
        assertThat(data.report("tcp")).containsExactly(busy, dead, "10.0.1.3 80 null 1 0 0 null null null null");
        assertThat(data.report("tcp", "order", "failures", "limit", "1")).containsExactly(dead);
        assertThat(data.report("tcp", "order", "retransmissions", "limit", "1")).containsExactly(dead);
        assertThat(data.report("tcp", "order", "rtt", "limit", "1")).containsExactly(busy);
        assertThat(data.report("tcp", "order", "out-of-order", "limit", "1")).containsExactly(busy);
    }

    @Test
    void alertsAreRankedByCountOrSeverity() {
        data.add(Alerts.TABLE, """
                ts | src_ip   | dst_ip   | logged_by | signature | signature_id | severity | blocked
                1  | 10.0.0.1 | 10.0.1.1 | zeek      | Scan      | -            | -        | -
                2  | 10.0.0.1 | 10.0.1.2 | zeek      | Scan      | -            | -        | -
                3  | 10.0.0.2 | 10.0.1.2 | suricata  | Exploit   | 7            | 1        | true
                """);
        String at = " 1970-01-01T00:00:0";
        String scan = "Scan null zeek null 2 0 1 2" + at + "1Z" + at + "2Z";
        String exploit = "Exploit 7 suricata 1 1 1 1 1" + at + "3Z" + at + "3Z";
        assertThat(data.report("alerts")).containsExactly(scan, exploit);
        assertThat(data.report("alerts", "order", "severity")).containsExactly(exploit, scan);
        assertThat(data.report("alerts", "by", "src", "limit", "1"))
                .containsExactly("10.0.0.1 null 2 0 1 2" + at + "1Z" + at + "2Z");
        assertThat(data.report("alerts", "by", "dst", "limit", "1"))
                .containsExactly("10.0.1.2 1 2 1 2 2" + at + "2Z" + at + "3Z");
    }

    @Test
    void dnsTellsFailuresApart() {
        data.add(Dns.TABLE, """
                ts | client_ip | server_ip | name      | has_response | response_code | latency_us
                1  | 10.0.0.1  | 10.0.1.1  | a.example | true         | NOERROR       | 10
                2  | 10.0.0.1  | 10.0.1.1  | a.example | true         | NOERROR       | 30
                3  | 10.0.0.2  | 10.0.1.1  | a.example | true         | SERVFAIL      | 20
                4  | 10.0.0.1  | 10.0.1.1  | b.example | true         | NXDOMAIN      | 5
                5  | 10.0.0.1  | 10.0.1.2  | b.example | false        | -             | -
                6  | 10.0.0.1  | 10.0.1.2  | c.example | true         | NOERROR       | 70
                """);
        String missing = "b.example 2 1 1 0 1 5 5";
        String slow = "c.example 1 1 0 0 0 70 70";
        assertThat(data.report("dns")).containsExactly("a.example 3 2 0 1 0 20 30", missing, slow);
        assertThat(data.report("dns", "order", "failures", "limit", "1")).containsExactly(missing);
        assertThat(data.report("dns", "order", "latency", "limit", "1")).containsExactly(slow);
        assertThat(data.report("dns", "by", "server"))
                .containsExactly("10.0.1.1 4 2 1 1 0 10 30", "10.0.1.2 2 1 0 0 1 70 70");
    }

    @Test
    void tlsCountsARetriedHelloOnce() {
        data.add(Tls.TABLE, """
                ts | connection_id | client_ip | server_ip | server_name | version | negotiated_version | alpn | ja4
                1  | 1             | 10.0.0.1  | 10.0.1.1  | a.example   | TLS 1.3 | -                  | h2   | new
                2  | 1             | 10.0.0.1  | 10.0.1.1  | a.example   | TLS 1.3 | TLS 1.3            | h2   | again
                3  | 2             | 10.0.0.2  | 10.0.1.1  | a.example   | TLS 1.3 | TLS 1.3            | h2   | new
                4  | 3             | 10.0.0.2  | 10.0.1.2  | -           | TLS 1.2 | TLS 1.0            | -    | old
                """);
        assertThat(data.report("tls")).containsExactly("a.example TLS 1.3 2 2 1", "10.0.1.2 TLS 1.0 1 1 1");
        assertThat(data.report("tls", "by", "ja4")).containsExactly("new TLS 1.3 h2 2 2 1", "old TLS 1.2 null 1 1 1");
        assertThat(data.report("tls", "by", "version", "limit", "1")).containsExactly("TLS 1.3 TLS 1.3 2 2 1");
    }
}
