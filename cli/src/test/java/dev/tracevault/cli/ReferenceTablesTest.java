package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading and querying reference tables, as whole commands. */
class ReferenceTablesTest {
    @TempDir
    Path folder;

    @Test
    void aTableJoinsFlowsInAnyTimeRangeAndIsEncrypted() throws IOException {
        Path capture = folder.resolve("one.pcap");
        Files.write(
                capture,
                new Recording()
                        .ip(0, Frames.ip("2001:db8::1", "2001:db8::2", 17, Frames.udp(1, 2, new byte[0])))
                        .pcap());
        run("ingest", capture.toString()).expect(0);

        assertThat(load("\ufeffAssets\r\n\r\nIP;Größe;Born\r\n2001:DB8:0::1;Zoë-secret;25.01.1960\r\n")
                        .expect(0)
                        .err())
                .contains("1 record (csv", "ip TEXT, größe TEXT, born TIMESTAMP");

        assertThat(run(
                                "sql",
                                "--to",
                                "2026-01-02",
                                "--format",
                                "tsv",
                                "SELECT größe, year(born), packets FROM flows JOIN assets ON ip = src_ip")
                        .rows())
                .containsExactly("Zoë-secret\t1960\t1");
        assertThat(run("status", "--format", "tsv").rows()).anyMatch(row -> row.startsWith("assets\t1\t"));
        try (Stream<Path> paths = Files.walk(folder.resolve("vault"))) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("secret", "2001:db8");
            }
        }
    }

    @Test
    void eachRowOfAFileIsAddedOnce() throws IOException {
        load("name,n\na,1\n").expect(0);
        assertThat(load("name,n\na,1\n").expect(0).err()).contains("already ingested", "unchanged");
        assertThat(load("name,n\na,1\nb,2\n").expect(0).err()).contains("1 new record");
        assertThat(load("{\"n\":3,\"site\":\"Oslo\"}").expect(0).err()).contains("name, site", "--replace");

        assertThat(query("SELECT name, n, site FROM assets ORDER BY n"))
                .containsExactly("a\t1\t", "b\t2\t", "\t3\tOslo");
    }

    @Test
    void replacingSwapsRowsAndColumnsAndForgetsTheOldFile() throws IOException {
        load("name,n\na,1\n").expect(0);
        load("name,n,x\nb,many,true\n", "--replace").expect(0);
        assertThat(query("SELECT name, n, x FROM assets")).containsExactly("b\tmany\ttrue");

        load("name,n\na,1\n").expect(0);
        assertThat(query("SELECT n FROM assets ORDER BY name")).containsExactly("1", "many");
    }

    @Test
    void aRefusedFileLeavesTheTableAsItWas() throws IOException {
        load("name,n\na,1\n").expect(0);

        assertThat(load("name,n\nb,many\n").expect(1).err()).contains("n is TEXT", "BIGINT", "--replace");
        assertThat(load("x,y\nb,2\n").expect(1).err()).contains("none of the columns");
        assertThat(load("name,n\nb,2\n", "--replace", "missing.csv").expect(1).err())
                .contains("missing.csv");
        assertThat(load("name,n\nb,2\n", "--text", "m").expect(1).err()).contains("--text names m");

        assertThat(query("SELECT name, n FROM assets")).containsExactly("a\t1");
    }

    @Test
    void compressedStandardInputAndAFileShareTheWiderType() throws IOException {
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write("a,1\n".getBytes(UTF_8));
        }
        Path file = Files.writeString(folder.resolve("more"), "b\t2.5\n");

        run(gzip.toByteArray(), "ingest", "--table", "Assets", "--columns", "name,n", "-", file.toString())
                .expect(0);

        assertThat(query("SELECT sum(n) FROM assets")).containsExactly("3.5");
    }

    @Test
    void headingsAndValuesStayTextInSql() throws IOException {
        load("\"a\"\" FROM x; --\",select,ts,2024,所有者\n'); DROP VIEW flows; --,x,y,z,明\n")
                .expect(0);

        assertThat(query("SELECT a_from_x, \"select\", ts_2, \"2024\", 所有者 FROM assets WHERE ts > DATE '2020-01-01'"))
                .containsExactly("'); DROP VIEW flows; --\tx\ty\tz\t明");
    }

    @Test
    void aFileOverTheLimitIsRefusedUnread() throws IOException {
        Path huge = folder.resolve("huge");
        try (FileChannel sparse = FileChannel.open(huge, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            sparse.write(ByteBuffer.allocate(1), 256 << 20);
        }
        assertThat(run("ingest", "--table", "t", huge.toString()).expect(1).err())
                .contains("256 MiB");
        assertThat(folder.resolve("vault")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--table flows",
                "--table AUTH",
                "--table ../x",
                "--table a\"b",
                "--table t --replace --source 1",
                "--table t --packets"
            })
    void wrongUsageIsRefused(String options) {
        assertThat(run(("ingest - " + options).split(" ")).expect(2).err()).contains("--table");
    }

    private Outcome load(String text, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("assets.csv"), text);
        return run(Stream.concat(Stream.of("ingest", "--table", "assets", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    private List<String> query(String sql) {
        return run("sql", "--format", "tsv", sql).rows();
    }

    private Outcome run(String... arguments) {
        return run(new byte[0], arguments);
    }

    private Outcome run(byte[] input, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), input, arguments);
    }
}
