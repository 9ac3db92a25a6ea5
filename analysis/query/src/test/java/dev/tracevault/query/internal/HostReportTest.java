package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Tls;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostReportTest {
    private TestVault data;

    @BeforeEach
    void createVault(@TempDir Path folder) {
        data = new TestVault(folder);
    }

    @Test
    void everyTableJoinsOneTimeline() {
        data.add(Dns.TABLE, """
                ts | client_ip | server_ip | server_port | type | name       | has_response | response_code | answers
                1  | 10.0.0.1  | 10.0.0.53 | 53          | A    | a.example  | false        | -             | -
                4  | 10.0.0.2  | 10.0.0.53 | 53          | A    | me.example | true         | NOERROR       | 10.0.0.9,10.0.0.1
                4  | 10.0.0.2  | 10.0.0.53 | 53          | A    | no.example | true         | NOERROR       | 10.0.0.11
                """);
        data.add(Connections.TABLE, """
                ts | client_ip | server_ip | server_port | protocol | service | state  | server_name | client_bytes | server_bytes
                2  | 10.0.0.1  | 10.0.1.1  | 443         | 6        | tls     | closed | a.example   | 10           | 20
                5  | 10.0.0.2  | 10.0.0.1  | 80          | 6        | http    | reset  | me.example  | 1            | 2
                6  | 10.0.0.2  | 10.0.1.1  | 443         | 6        | tls     | closed | a.example   | 5            | 5
                """);
        data.add(Tls.TABLE, """
                ts | client_ip | server_ip | server_port | server_name | version | ja4
                3  | 10.0.0.1  | 10.0.1.1  | 443         | a.example   | TLS 1.3 | t13
                """);
        data.add(Http.TABLE, """
                ts | client_ip | server_ip | server_port | method | host       | uri | status
                5  | 10.0.0.2  | 10.0.0.1  | 80          | GET    | me.example | /   | 200
                """);
        assertThat(data.report("host", "address", "10.0.0.1"))
                .containsExactly(
                        "1970-01-01T00:00:01Z dns to 10.0.0.53 null 53 null null null A a.example unanswered null",
                        "1970-01-01T00:00:02Z connection to 10.0.1.1 a.example 443 30 10 20 TCP tls closed null",
                        "1970-01-01T00:00:03Z tls to 10.0.1.1 a.example 443 null null null a.example offered TLS 1.3 t13 null",
                        "1970-01-01T00:00:04Z resolved by 10.0.0.2 null 53 null null null A me.example NOERROR 10.0.0.9,10.0.0.1 null",
                        "1970-01-01T00:00:05Z connection from 10.0.0.2 null 80 3 2 1 TCP http reset null",
                        "1970-01-01T00:00:05Z http from 10.0.0.2 null 80 null null null GET http://me.example/ 200 null");
        assertThat(data.report("host", "address", "10.9.9.9")).isEmpty();
    }

    @Test
    void exportedFlowsAndLoginsAppearButNotACapturesOwnFlows() {
        data.add(Flows.TABLE, """
                ts | src_ip   | dst_ip   | dst_port | protocol | bytes | exported_bytes
                1  | 10.0.0.1 | 10.0.1.1 | 22       | 6        | 500   | 5
                2  | 10.0.0.1 | 10.0.1.1 | 22       | 6        | 70    | -
                """);
        data.add(Auth.TABLE, """
                ts | host | service | outcome | reason         | user_name | src_ip   | attempts
                3  | gate | sshd    | failed  | wrong_password | root      | 10.0.0.1 | 4
                4  | gate | sshd    | failed  | wrong_password | root      | 10.0.0.2 | 1
                """);
        assertThat(data.report("host", "address", "10.0.0.1"))
                .containsExactly(
                        "1970-01-01T00:00:01Z flow to 10.0.1.1 null 22 500 500 null TCP null",
                        "1970-01-01T00:00:03Z login to null gate null null null null sshd failed wrong_password 4 times as root null");
    }

    @Test
    void aPeerIsNamedByTheLatestEarlierAnswerPreferringTheHostsOwn() {
        data.add(Dns.TABLE, """
                ts | client_ip | server_ip | name           | answers           | latency_us
                10 | 10.0.0.2  | 10.0.0.53 | others.example | 10.0.1.1          | -
                20 | 10.0.0.1  | 10.0.0.53 | own.example    | 10.0.1.2,10.0.1.1 | 2000000
                30 | 10.0.0.2  | 10.0.0.53 | newer.example  | 10.0.1.1          | 0
                40 | 10.0.0.1  | 10.0.0.53 | last.example   | 10.0.1.1          | 0
                """);
        data.add(Connections.TABLE, """
                ts | client_ip | server_ip | server_name
                5  | 10.0.0.1  | 10.0.1.1  | -
                21 | 10.0.0.1  | 10.0.1.1  | -
                22 | 10.0.0.1  | 10.0.1.1  | -
                35 | 10.0.0.1  | 10.0.1.1  | -
                45 | 10.0.0.1  | 10.0.1.1  | -
                46 | 10.0.0.1  | 10.0.1.1  | sent.example
                """);
        assertThat(data.report("host", "address", "10.0.0.1"))
                .filteredOn(row -> row.contains(" connection "))
                .map(row -> row.split(" ", -1)[4])
                .containsExactly(
                        "null", "others.example", "own.example", "own.example", "last.example", "sent.example");
    }
}
