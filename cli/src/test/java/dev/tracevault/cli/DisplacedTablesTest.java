package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's table keeps its name, though a built-in table has taken that name since the first release. */
class DisplacedTablesTest {
    private static final String EVE = """
            {"timestamp":"2025-03-09T08:00:00+0000","flow_id":5,"event_type":"alert","src_ip":"192.0.2.1","alert":{"signature":"Bad"}}
            {"timestamp":"2025-03-09T08:00:01+0000","flow_id":5,"event_type":"tls","src_ip":"192.0.2.1","dest_ip":"192.0.2.2","tls":{}}
            """;

    @TempDir
    Path folder;

    @Test
    void theUsersTableStaysWholeAndTheRowsThatCannotBeStoredAreCounted() throws IOException {
        run("ingest", "--table", "alerts", write("own.csv", "ticket,owner\n7,ann\n"))
                .expect(0);

        assertThat(run("ingest", write("eve.json", EVE)).expect(3).err()).contains("whose name your own table has");
        run("ingest", "--table", "alerts", write("more.csv", "ticket,owner\n8,bob\n"))
                .expect(0);
        run("compact").expect(0);
        run("forget", "--user", "bob", "--yes").expect(0);

        assertThat(run("sql", "--format=tsv", "SELECT ticket, owner, (SELECT count(*) FROM tls) FROM alerts")
                        .rows())
                .containsExactly("7\tann\t1");
        run("verify").expect(0);
    }

    @Test
    void aBuiltInTableThatHasRowsKeepsItsName() throws IOException {
        run("ingest", write("eve.json", EVE)).expect(0);

        assertThat(run("ingest", "--table", "alerts", write("own.csv", "ticket\n7\n"))
                        .expect(1)
                        .err())
                .contains("built-in");
        assertThat(run("sql", "--format=tsv", "SELECT signature FROM alerts").rows())
                .containsExactly("Bad");
    }

    private String write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
