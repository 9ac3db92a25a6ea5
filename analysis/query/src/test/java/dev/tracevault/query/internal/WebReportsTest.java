package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Tls;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebReportsTest {
    private TestVault data;

    @BeforeEach
    void createVault(@TempDir Path folder) {
        data = new TestVault(folder);
    }

    @Test
    void websitesCountEachConnectionsBytesOnce() {
        data.add(Connections.TABLE, """
                ts | connection_id | server_name | client_bytes | server_bytes
                1  | 1             | a.example   | 1001         | 9000
                2  | 2             | a.example   | 100          | 600
                3  | 3             | c.example   | 10           | 40
                4  | 4             | -           | 1            | 2
                5  | 5             | c.example   | 3            | 4
                """);
        data.add(Http.TABLE, """
                ts | connection_id | client_ip | server_ip | method  | host           | uri               | response_length
                1  | 1             | 10.0.0.1  | 10.0.1.1  | -       | -              | -                 | 77
                1  | 1             | 10.0.0.1  | 10.0.1.1  | GET     | a.example:8080 | /                 | 2000
                1  | 1             | 10.0.0.1  | 10.0.1.1  | GET     | a.example      | /more             | -
                1  | 1             | 10.0.0.1  | 10.0.1.1  | GET     | proxy.example  | http://b.example/ | 500
                3  | 3             | 10.0.0.1  | 10.0.1.1  | CONNECT | c.example:443  | c.example:443     | -
                5  | 5             | 10.0.0.1  | 10.0.1.1  | CONNECT | c.example:443  | c.example:443     | -
                6  | 6             | 10.0.0.1  | 10.0.1.1  | GET     | d.example      | /                 | 9
                """);
        data.add(Tls.TABLE, """
                ts | connection_id | client_ip | server_ip | server_name
                2  | 2             | 10.0.0.2  | 10.0.1.1  | a.example
                3  | 2             | 10.0.0.2  | 10.0.1.1  | a.example
                3  | 3             | 10.0.0.1  | 10.0.1.1  | -
                4  | 4             | 10.0.0.1  | 10.0.1.4  | -
                """);
        // The first connection's 10,001 bytes are split 3,000 to 1,000.
        assertThat(data.report("websites"))
                .containsExactly(
                        "a.example 2 3 8201",
                        "c.example 1 2 57",
                        "10.0.1.4 1 1 3",
                        "b.example 1 1 2500",
                        "d.example 1 1 0");
        assertThat(data.report("websites", "order", "bytes", "limit", "2"))
                .containsExactly("a.example 2 3 8201", "b.example 1 1 2500");
    }

    @Test
    void aPageGathersItsContentButNotTheLinksFollowedFromIt() {
        data.add(Http.TABLE, """
                ts | client_ip | method  | host      | uri           | referrer                  | status | content_type | response_length
                1  | 10.0.0.1  | GET     | a.example | /             | -                         | 200    | text/html    | 1000
                2  | 10.0.0.1  | GET     | b.example | /s.css        | http://A.example:80       | 200    | text/css     | 200
                3  | 10.0.0.1  | GET     | b.example | /font         | http://b.example/s.css    | 200    | font/woff2   | 30
                4  | 10.0.0.1  | GET     | a.example | /gone.png?v=1 | http://a.example/         | 404    | text/html    | 4
                5  | 10.0.0.1  | GET     | a.example | /moved        | http://a.example/         | 302    | text/html    | 0
                6  | 10.0.0.1  | GET     | a.example | /next         | http://a.example/         | 200    | text/html    | 500
                7  | 10.0.0.1  | GET     | a.example | /             | http://a.example/next#top | 304    | -            | 0
                8  | 10.0.0.2  | GET     | a.example | /app.js       | http://a.example/         | -      | -            | -
                9  | 10.0.0.2  | CONNECT | c.example | c.example:443 | -                         | 200    | -            | -
                10 | 10.0.0.2  | -       | -         | -             | -                         | 200    | text/html    | 9
                """);
        assertThat(data.report("pages"))
                .containsExactly("2 3 7 1234 http://a.example/", "1 1 1 500 http://a.example/next");
    }

    @Test
    void aPageSeenOnlyAsAReferrerHasOneViewForEachUser() {
        data.add(Http.TABLE, """
                ts | client_ip | method | host      | uri    | referrer               | status | content_type | response_length
                1  | 10.0.0.1  | GET    | a.example | /1.png | http://cached.example/ | 200    | image/png    | 10
                2  | 10.0.0.1  | GET    | a.example | /2.png | http://cached.example/ | 200    | image/png    | 20
                3  | 10.0.0.1  | GET    | a.example | /      | https://find.example/  | 200    | text/html    | 5
                """);
        assertThat(data.report("pages", "order", "bytes"))
                .containsExactly(
                        "1 1 2 30 http://cached.example/",
                        "1 1 1 5 http://a.example/",
                        "1 1 0 0 https://find.example/");
    }

    @Test
    void webUsersListsEachClientsRequestsInOrder() {
        addRequestsWithErrors();
        assertThat(data.report("web-users"))
                .containsExactly(
                        "10.0.0.1 1970-01-01T00:00:02Z GET 404 7 http://a.example/x",
                        "10.0.0.1 1970-01-01T00:00:04Z POST null null http://10.0.1.1/form",
                        "10.0.0.2 1970-01-01T00:00:01Z GET 404 7 http://a.example/x",
                        "10.0.0.2 1970-01-01T00:00:03Z GET 304 0 http://a.example/");
    }

    @Test
    void httpErrorsIncludeThoseWhoseRequestWasMissed() {
        addRequestsWithErrors();
        assertThat(data.report("http-errors"))
                .containsExactly(
                        "404 2 2 1970-01-01T00:00:02Z 10.0.1.1 GET http://a.example/x",
                        "400 1 1 1970-01-01T00:00:05Z 10.0.1.1 null null");
    }

    private void addRequestsWithErrors() {
        data.add(Http.TABLE, """
                ts | client_ip | server_ip | server_port | method | host      | uri   | status | response_length
                3  | 10.0.0.2  | 10.0.1.1  | 80          | GET    | a.example | /     | 304    | 0
                1  | 10.0.0.2  | 10.0.1.1  | 80          | GET    | a.example | /x    | 404    | 7
                2  | 10.0.0.1  | 10.0.1.1  | 80          | GET    | a.example | /x    | 404    | 7
                4  | 10.0.0.1  | 10.0.1.1  | 80          | POST   | -         | /form | -      | -
                5  | 10.0.0.1  | 10.0.1.1  | 80          | -      | -         | -     | 400    | 0
                """);
    }
}
