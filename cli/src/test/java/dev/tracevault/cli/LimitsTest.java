package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
    private static final int MIB = 1 << 20;
    private static final String LINE =
            "2026-01-05T10:00:00Z h sshd[1]: Failed password for root from 192.0.2.1 port 22 ssh2\n";
    private static final String BOMB = "as a decompression bomb does";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"gz,gzip", "zstd,zstd", "xz,xz", "bzip2,bzip2"})
    void aBombIsRefusedWholeAndTheFileBesideItIsRead(String format, String program) throws IOException {
        String bomb = write("bomb", bomb(format, text(LINE.replace("root", "bomb")), "\n"));
        String later = write("later", bomb(format, text(LINE.replace("2026", "2027")), "\n"));

        assertThat(run("ingest", bomb, later, write("log", text(LINE)))
                        .expect(3)
                        .err())
                .contains("bomb: skipped", "later: skipped", BOMB, program + " -dc");
        assertThat(query("SELECT user_name FROM auth")).containsExactly("root");
    }

    @Test
    void anHonestStartEarnsABombNothing() throws IOException {
        byte[] noise = new byte[2 * MIB];
        new Random(1).nextBytes(noise);
        byte[] zeros = compress("zstd", new byte[8 * MIB]);
        byte[] input = Frames.join(compress("zstd", Frames.join(capture(1), noise)), repeat(zeros, 80));

        assertThat(pipe(input, "ingest", "--keep-evidence", "-").expect(1).err())
                .contains(BOMB);
        assertThat(query("SELECT count(*) FROM sources")).containsExactly("0");
    }

    @Test
    void aBombBesideAPipeCommitsNothing() throws IOException {
        String bomb = write("bomb", bomb("zstd", capture(1), "\0"));

        assertThat(pipe(text(LINE), "ingest", bomb, "-").expect(1).err()).contains(bomb, BOMB, "Nothing was committed");
        assertThat(query("SELECT count(*) FROM sources")).containsExactly("0");
    }

    @Test
    void honestFilesLoadHoweverWellTheyCompress() throws IOException {
        byte[] log = compress("zstd", text(LINE.repeat(20_000)));
        byte[] pcap = capture(1000);
        byte[] packets = compress("gz", Arrays.copyOfRange(pcap, 24, pcap.length));
        byte[] pastTheFloor = Frames.join(compress("gz", Arrays.copyOf(pcap, 24)), repeat(packets, 32));

        run("ingest", write("log", log), write("capture", pastTheFloor)).expect(0);

        assertThat(LINE.length() * 20_000 / log.length).isGreaterThan(5000);
        assertThat(query("SELECT records FROM sources ORDER BY 1")).containsExactly("20000", "32000");
    }

    @Test
    void aSmallHeapIsEnoughToRefuse() throws Exception {
        byte[] endlessName = Frames.join("\37\213\10\10\0\0\0\0\0\3".getBytes(ISO_8859_1), text("a".repeat(9 * MIB)));
        byte[] hugeWindow = compress("zstd", text(LINE));
        hugeWindow[4] &= ~0x20; // RFC 8878, 3.1.1.1: without Single_Segment_Flag, a Window_Descriptor follows.
        hugeWindow[5] = (byte) ((30 - 10) << 3);

        assertThat(inSmallHeap(
                        "ingest",
                        write("line", bomb("gz", text(LINE), "a")),
                        write("name", endlessName),
                        write("window", hugeWindow),
                        write("dictionary", xzWithDictionaryOf192MiB()),
                        write("nested", compress("gz", compress("xz", text(LINE))))))
                .contains(BOMB, "without any content", "for a window", "for a dictionary", "xz data inside other")
                .contains("Nothing was ingested");
        assertThat(inSmallHeap(
                        "ingest",
                        "--table",
                        "t",
                        write("commas", text("a,b\n" + ("x" + ",".repeat(500_000) + "y\n").repeat(20))),
                        write("table", bomb("gz", text("a,b\n"), "a"))))
                .contains("limit of 500 columns", "one command loads at most", "Nothing was ingested");
    }

    @Test
    void aCollectorRefusesBombsAndGoesOn() throws Exception {
        Files.createDirectory(folder.resolve("watched"));
        String bomb = write("watched/bomb", bomb("zstd", text(LINE.replace("root", "bomb")), "\n"));
        write("watched/log", text(LINE));
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--listen", "0", "--watch", folder + "/watched")) {
            assertThat(upload(collector, bomb)).contains(BOMB, " 413");
            collector.awaitMessage(BOMB).awaitRows("SELECT user_name FROM auth", "root");
        }
    }

    @ParameterizedTest
    @CsvSource({"--no-totals", "--keep-evidence"})
    void anUploadIsMeasuredOnceDecompressed(String option) throws Exception {
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--listen", "0", "--max-upload", "100K", option)) {
            assertThat(upload(collector, write("large", compress("gz", text(LINE.repeat(2000))))))
                    .contains("once decompressed", "--max-upload", " 413");
            assertThat(upload(collector, write("small", compress("gz", text(LINE.repeat(1000))))))
                    .contains(" 200");
            assertThat(collector.sql("SELECT records FROM sources")).containsExactly("1000");
        }
    }

    @Test
    void textPastALimitIsRefusedByName() throws IOException {
        String deep = "{\"a\":" + "[".repeat(501) + "]".repeat(501) + "}";

        assertThat(pipe(text(deep), "ingest", "--table", "t", "-").expect(1).err())
                .contains("500 levels of nesting");
        pipe(text(LINE), "ingest", "-").expect(0);
        assertThat(pipe(new byte[16 * MIB + 1], "sql").expect(2).err()).contains("16 MiB of SQL");
        assertThat(run("collect", "--config", write("long", text("\nflows =" + " ".repeat(20_000) + "x")))
                        .expect(2)
                        .err())
                .contains("line 2", "16384 characters");
        assertThat(run("collect", "--config", write("large", text("\n".repeat(MIB + 1))))
                        .expect(2)
                        .err())
                .contains("1 MiB");
    }

    /** A valid start, and then 4 GiB of one character. */
    private static byte[] bomb(String format, byte[] start, String filler) throws IOException {
        return Frames.join(compress(format, start), repeat(compress(format, text(filler.repeat(2 * MIB))), 2048));
    }

    /** The xz file format, 3.1 and 5.3.1: the first block's header holds the size, and ends in its own CRC. */
    private static byte[] xzWithDictionaryOf192MiB() throws IOException {
        byte[] xz = compress("xz", text(LINE));
        xz[16] = 31;
        CRC32 crc = new CRC32();
        crc.update(xz, 12, 8);
        ByteBuffer.wrap(xz).order(ByteOrder.LITTLE_ENDIAN).putInt(20, (int) crc.getValue());
        return xz;
    }

    private static byte[] capture(int packets) {
        Recording recording = new Recording();
        byte[] packet = Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5000, 9, new byte[9000]));
        IntStream.range(0, packets).forEach(index -> recording.ip(index * 1000L, packet));
        return recording.pcap();
    }

    private static byte[] compress(String format, byte[] content) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, compressed)) {
            out.write(content);
        }
        return compressed.toByteArray();
    }

    private static byte[] repeat(byte[] member, int times) {
        return Frames.join(Collections.nCopies(times, member).toArray());
    }

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    private String write(String name, byte[] bytes) throws IOException {
        return Files.write(folder.resolve(name), bytes).toString();
    }

    private static String upload(RunningServer collector, String file) throws Exception {
        return Outside.run(
                        "curl",
                        "-s",
                        "--noproxy",
                        "*",
                        "-w",
                        " %{http_code}",
                        "-H",
                        "Authorization: Bearer " + RunningServer.PUSH_TOKEN,
                        "--data-binary",
                        "@" + file,
                        "http://127.0.0.1:" + collector.port("uploads on") + "/api/push")
                .toString();
    }

    private String inSmallHeap(String... arguments) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(
                List.of(java, "-Xmx128m", "-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("TRACEVAULT_VAULT", folder + "/vault");
        builder.environment().put("TRACEVAULT_KEYSTORE", folder + "/keystore");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(ExitStatus.FAILED);
        return output;
    }

    private Outcome run(String... arguments) {
        return pipe(new byte[0], arguments);
    }

    private Outcome pipe(byte[] input, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), input, arguments);
    }

    private List<String> query(String sql) {
        return run("sql", "--format=tsv", sql).rows();
    }
}
