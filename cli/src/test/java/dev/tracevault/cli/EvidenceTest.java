package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvidenceTest {
    private static final long MINUTE = 60_000_000;

    @TempDir
    Path folder;

    @Test
    void tsharkFindsEachExtractedConnectionEqualToTheOriginals() throws Exception {
        Path capture = Incident.writeTo(folder).capture();
        run("ingest --keep-evidence " + capture).expect(0);

        List<String> connections = sql(
                "SELECT connection_id, client_port, client_ip FROM connections WHERE protocol = 6 AND service IS NOT NULL ORDER BY ts LIMIT 2");
        assertThat(connections).hasSize(2);
        for (String connection : connections) {
            String[] fields = connection.split("\t", -1);
            List<String> expected = packets(capture, "tcp.port == " + fields[1] + " && ip.addr == " + fields[2]);
            for (String name : List.of("out.pcap", "out.pcapng")) {
                run("extract --force --out @" + name + " --connection " + fields[0])
                        .expect(0);
                assertThat(packets(folder.resolve(name), ""))
                        .isEqualTo(expected)
                        .hasSizeGreaterThan(3);
            }
        }
    }

    @Test
    void aConnectionIsFollowedAcrossFilesAndFragmentsButNotIntoTheNext() throws Exception {
        byte[] datagram = Frames.udp(4000, 9, new byte[40]);
        Recording all = new Recording()
                .ip(0, Frames.fragment("10.0.0.1", "10.0.0.2", 17, 7, datagram, 24, 48))
                .ip(1, udp("10.0.0.9", 8))
                .ip(2, Frames.fragment("10.0.0.1", "10.0.0.2", 17, 7, datagram, 0, 24))
                .ip(3, udp("10.0.0.1", 8))
                .ip(5 * MINUTE, udp("10.0.0.1", 8));
        Recording wanted = new Recording()
                .ip(0, Frames.fragment("10.0.0.1", "10.0.0.2", 17, 7, datagram, 24, 48))
                .ip(2, Frames.fragment("10.0.0.1", "10.0.0.2", 17, 7, datagram, 0, 24))
                .ip(3, udp("10.0.0.1", 8));
        Files.write(folder.resolve("a"), all.slice(0, 2).pcapng(ByteOrder.BIG_ENDIAN, 9));
        Files.write(folder.resolve("b"), gzip(all.slice(2, 5).pcap()));
        run("ingest --keep-evidence @a @b").expect(0);

        run("extract --out @out --connection "
                        + sql("SELECT connection_id FROM connections ORDER BY ts")
                                .get(0))
                .expect(0);

        assertThat(folder.resolve("out")).hasBinaryContent(wanted.pcap());
    }

    @Test
    void aMirroredTapsConnectionComesOutInOrderAndOnce() throws Exception {
        Recording traffic = new Recording();
        TcpScript web = TcpScript.toPort(traffic, 80).handshake();
        web.client.send("GET / HTTP/1.1\r\nHost: www.example.com\r\n\r\n");
        web.server.send("HTTP/1.1 204 No Content\r\n\r\n");
        web.close();
        List<Recording> halves = traffic.dealt(2, new Random(1));
        for (int half = 0; half < 2; half++) {
            Files.write(
                    folder.resolve("tap" + half),
                    halves.get(half).mirrored(5, List.of(frame -> frame)).pcap());
        }
        run("ingest --keep-evidence @tap0 @tap1").expect(0);
        String id = sql("SELECT connection_id FROM connections").get(0);

        for (String scope : List.of("--connection " + id, "--name example.com", "--port 80 --protocol !udp")) {
            run("extract --force --out @out " + scope).expect(0);
            assertThat(folder.resolve("out")).as(scope).hasBinaryContent(traffic.pcap());
        }
        assertThat(run("extract --force --out @out --connection " + id + " --to 2025-01-01")
                        .expect(0)
                        .err())
                .contains("0 packets");
        assertThat(run("extract --out @none --user root").expect(2).err()).contains("cannot filter by --user");
    }

    @Test
    void aWindowReadsOnlyItsPartsAndChecksThem() throws Exception {
        Recording recording = new Recording();
        for (int packet = 0; packet < 700; packet++) {
            recording.ip(packet * MINUTE, udp("10.0.0." + (packet % 2 + 3), 60_000));
        }
        Files.write(folder.resolve("big"), recording.pcapng(ByteOrder.LITTLE_ENDIAN, 6));
        run("ingest --keep-evidence @big").expect(0);
        Path evidence =
                folder.resolve("vault").resolve(sql("SELECT file FROM evidence").get(0));
        try (FileChannel file = FileChannel.open(evidence, StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(16), 28 << 20);
        }

        run("extract --out @out --host 10.0.0.3 --from 2026-01-01T02:00 --to 2026-01-01T02:02")
                .expect(0);
        assertThat(folder.resolve("out"))
                .hasBinaryContent(recording.slice(120, 121).pcap());
        assertThat(run("extract --out @all --host 10.0.0.3").expect(1).err()).contains(evidence.toString());
        assertThat(folder.resolve("all")).doesNotExist();
        assertThat(run("verify").expect(1).err()).contains(evidence.toString());
    }

    @Test
    void theOriginalOfAPipeComesBackByteForByte() throws Exception {
        byte[] original = gzip(Files.readAllBytes(Incident.writeTo(folder).authLog()));
        run("ingest --keep-evidence -", original).expect(0);
        run("keys rotate").expect(0);
        String[] row =
                sql("SELECT source_id, sha256, file FROM evidence").get(0).split("\t", -1);

        run("extract --out @out --source " + row[0]).expect(0);
        run("unseal @vault/" + row[2] + " @unsealed").expect(0);

        assertThat(folder.resolve("out")).hasBinaryContent(original).hasDigest("SHA-256", row[1]);
        assertThat(folder.resolve("unsealed")).hasBinaryContent(original);
        run("verify").expect(0);
    }

    @Test
    void evidenceCanBeAddedLaterAndOnlyOnce() throws Exception {
        Recording recording = new Recording().ip(0, udp("10.0.0.1", 2000)).ip(1, udp("10.0.0.1", 8));
        Files.write(folder.resolve("a"), recording.slice(0, 1).pcap());
        run("ingest @a").expect(0);
        assertThat(run("extract --host 10.0.0.1").expect(1).err()).contains("--keep-evidence");

        run("ingest --keep-evidence @a").expect(0);
        run("ingest --keep-evidence @a").expect(0);
        Files.write(folder.resolve("a"), recording.pcap());
        run("ingest --keep-evidence @a").expect(0);
        run("extract --host 10.0.0.1 --out @out").expect(0);

        assertThat(folder.resolve("out")).hasBinaryContent(recording.pcap());
        assertThat(folder.resolve("vault/evidence").toFile().list()).hasSize(2);
        assertThat(folder.resolve("vault/_staging")).isEmptyDirectory();
    }

    @Test
    void aSealedInputIsTheSameSourceAsItsOriginal() throws Exception {
        Path capture = Incident.writeTo(folder).capture();
        run("seal --compress " + capture + " @sealed").expect(0);

        run("ingest @sealed").expect(0);

        assertThat(sql("SELECT kind, records > 100 FROM sources")).containsExactly("pcap\ttrue");
        assertThat(run("ingest " + capture).expect(0).err()).contains("already ingested");
        assertThat(run("ingest -", Files.readAllBytes(folder.resolve("sealed")))
                        .expect(0)
                        .err())
                .contains("already ingested");
        Files.delete(folder.resolve("keystore"));
        assertThat(run("ingest @sealed").expect(1).err()).contains("wrong key");
    }

    private static byte[] udp(String from, int bytes) {
        return Frames.ip(from, "10.0.0.2", 17, Frames.udp(4000, 9, new byte[bytes]));
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (OutputStream compressing = new GZIPOutputStream(out)) {
            compressing.write(bytes);
        }
        return out.toByteArray();
    }

    private static List<String> packets(Path capture, String filter) throws Exception {
        return Outside.run(
                "tshark",
                "-n",
                "-r",
                capture.toString(),
                "-Y",
                filter,
                "-o",
                "frame.generate_md5_hash:TRUE",
                "-T",
                "fields",
                "-e",
                "frame.time_epoch",
                "-e",
                "frame.len",
                "-e",
                "frame.md5_hash");
    }

    private List<String> sql(String query) {
        return Outcome.of(
                        folder.resolve("vault"), folder.resolve("keystore"), new byte[0], "sql", "--format=tsv", query)
                .rows();
    }

    private Outcome run(String line) {
        return run(line, new byte[0]);
    }

    private Outcome run(String line, byte[] input) {
        return Outcome.of(
                folder.resolve("vault"),
                folder.resolve("keystore"),
                input,
                line.replace("@", folder + "/").split(" "));
    }
}
