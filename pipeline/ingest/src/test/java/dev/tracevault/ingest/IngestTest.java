package dev.tracevault.ingest;

import static dev.tracevault.ingest.commit.InputReport.Status.ALREADY_INGESTED;
import static dev.tracevault.ingest.commit.InputReport.Status.GROWN;
import static dev.tracevault.ingest.commit.InputReport.Status.NEW;
import static dev.tracevault.ingest.commit.InputReport.Status.UNREADABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.testing.DropBlocks;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import dev.tracevault.vault.Vault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IngestTest {
    private static final Recording TRAFFIC = traffic(1, 3000);

    @TempDir
    Path folder;

    private boolean allowOverlap;

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd", "bzip2", "xz", "lz4"})
    void compressedContentIsTheSameSource(String program) throws Exception {
        byte[] pcap = TRAFFIC.pcap();
        byte[] twoMembers = Frames.join(
                compress(program, Arrays.copyOf(pcap, 1000)),
                compress(program, Arrays.copyOfRange(pcap, 1000, pcap.length)));

        assertThat(ingest(write("capture.bin", twoMembers)).inputs())
                .extracting(InputReport::status, InputReport::records, InputReport::problems)
                .containsExactly(tuple(NEW, 3000L, List.of()));
        assertThat(status(ingest(write("plain.pcap", pcap)))).isEqualTo(ALREADY_INGESTED);
        assertThat(status(pipe(twoMembers))).isEqualTo(ALREADY_INGESTED);
        assertThat(vault().snapshot().version()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd", "bzip2", "xz"})
    void cutCompressedDataKeepsWhatItsOwnToolRecovers(String program) throws Exception {
        byte[] whole = compress(program, TRAFFIC.pcap());
        String cut = write("cut", Arrays.copyOf(whole, whole.length * 2 / 3));
        // The Java library decodes xz only in whole chunks, which have up to 64 KiB.
        String certain =
                write("certain", Arrays.copyOf(whole, whole.length * 2 / 3 - (program.equals("xz") ? 65_536 : 0)));
        long recoveredBytes = Long.parseLong(Outside.run("sh", "-c", program + " -dc < \"$0\" | wc -c", certain)
                .get(0)
                .strip());

        InputReport report = ingest(cut).inputs().get(0);

        assertThat(report.records())
                .isGreaterThanOrEqualTo((recoveredBytes - 24) / 1058)
                .isBetween(1000L, 2999L);
        assertThat(report.problems()).singleElement().asString().contains("at offset", program, "cut short");
        assertThat(status(ingest(write("whole", whole)))).isEqualTo(GROWN);
        assertThat(packetsInVault()).isEqualTo(3000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGrowingFileAddsOnlyItsNewRecords(boolean piped) throws IOException {
        byte[] whole = TRAFFIC.pcapng(ByteOrder.BIG_ENDIAN, 9);
        List<InputReport.Status> statuses = new ArrayList<>();
        for (int length : List.of(5000, 5001, 256 << 10, 1_500_000, whole.length, 256 << 10, whole.length)) {
            byte[] part = Arrays.copyOf(whole, length);
            statuses.add(status(piped ? pipe(part) : ingest(write("growing.pcap", part))));
        }
        assertThat(statuses)
                .containsExactly(NEW, ALREADY_INGESTED, GROWN, GROWN, GROWN, ALREADY_INGESTED, ALREADY_INGESTED);
        assertThat(packetsInVault()).isEqualTo(3000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSameStartWithAnotherEndAddsOnlyThatEnd(boolean piped) throws IOException {
        ingest(write("one.pcap", TRAFFIC.pcap()));
        byte[] changed = TRAFFIC.slice(0, 2000)
                .ip(5_000_000, Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5000, 9, new byte[1])))
                .pcap();

        assertThat(status(piped ? pipe(changed) : ingest(write("other.pcap", changed))))
                .isEqualTo(NEW);
        assertThat(packetsInVault()).isEqualTo(3001);
    }

    @ParameterizedTest
    @CsvSource({"5000, false", "5000, true", "900000, false", "900000, true"})
    void anEarlierCopyAddsNothingUnlessAllowed(int length, boolean piped) throws IOException {
        ingest(write("whole.pcap", TRAFFIC.pcap()));
        byte[] copy = Arrays.copyOf(TRAFFIC.pcap(), length);

        IngestSummary summary = piped ? pipe(copy) : ingest(write("copy.pcap", copy));
        assertThat(summary.inputs().get(0).known())
                .singleElement()
                .returns(length / 1058L, InputReport.Holder::records);
        assertThat(packetsInVault()).isEqualTo(3000);

        allowOverlap = true;
        byte[] other = TRAFFIC.slice(1, 11).pcap();
        assertThat(status(piped ? pipe(other) : ingest(write("other.pcap", other))))
                .isEqualTo(NEW);
        assertThat(packetsInVault()).isEqualTo(3010);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 2000})
    void aRepairedCopyAddsWhatTheDamageHid(int goodRecords) throws IOException {
        byte[] damaged = TRAFFIC.pcap();
        Arrays.fill(damaged, 24 + goodRecords * 1058, damaged.length, (byte) 0);
        assertThat(status(ingest(write("damaged.pcap", damaged)))).isEqualTo(NEW);
        assertThat(status(ingest(write("damaged.pcap", damaged)))).isEqualTo(ALREADY_INGESTED);
        assertThat(status(ingest(write("repaired.pcap", TRAFFIC.pcap())))).isEqualTo(GROWN);
        assertThat(packetsInVault()).isEqualTo(3000);
    }

    @Test
    void oneStrayTimeDoesNotReorderRotatedFiles() throws IOException {
        byte[] stray =
                new Recording().frame(-Recording.START_MICROS, new byte[60]).pcap();
        IngestSummary summary = ingest(
                write("1.pcap", TRAFFIC.slice(0, 10).pcap()),
                write("2.pcap", Frames.join(stray, TRAFFIC.slice(10, 20).pcap())));
        assertThat(summary.inputs()).extracting(InputReport::records).containsExactly(10L, 11L);
    }

    @Test
    void rotatedFilesAreOneStreamWhateverTheirNames() throws IOException {
        write("ring/b.pcap", TRAFFIC.slice(0, 100).pcap());
        write("ring/deeper/c.pcap", TRAFFIC.slice(100, 200).pcap());
        write("ring/a.pcap", TRAFFIC.slice(200, 300).pcap());
        write("ring/copy-of-a.pcap", TRAFFIC.slice(200, 300).pcap());
        write("ring/.DS_Store", new byte[9]);

        IngestSummary summary = ingest(folder.resolve("ring").toString());

        assertThat(summary.inputs())
                .extracting(report -> Path.of(report.name()).getFileName().toString())
                .containsExactly("b.pcap", "c.pcap", "a.pcap", "copy-of-a.pcap");
        assertThat(summary.rowsByTable()).containsEntry("connections", 1L).containsEntry("sources", 3L);
        assertThat(packetsInVault()).isEqualTo(300);
    }

    @ParameterizedTest
    @CsvSource({"in/*.pcap, 1", "in/**/*.pcap, 2", "in/*/?.pcap, 1", "i[mn], 3", "'in/a.{pcap,cap}', 2"})
    void expandsGlobs(String pattern, int files) throws IOException {
        write("in/a.pcap", traffic(1, 1).pcap());
        write("in/a.cap", traffic(2, 1).pcap());
        write("in/sub/b.pcap", traffic(3, 1).pcap());
        assertThat(ingest(folder + "/" + pattern).inputs()).hasSize(files).allMatch(report -> report.status() == NEW);
    }

    @Test
    void badFilesAreExplainedAndDoNotStopTheOthers() throws IOException {
        IngestSummary summary = ingest(
                write("good", TRAFFIC.pcap()),
                write("empty", new byte[0]),
                write("text", "some notes\n".getBytes(UTF_8)),
                write("zip", Frames.join("504b0304 0000")),
                write("stub", Arrays.copyOf(TRAFFIC.pcap(), 10)),
                folder + "/missing",
                folder + "/*.none");

        assertThat(summary.anyRead() && summary.anyProblem()).isTrue();
        assertThat(summary.inputs())
                .filteredOn(report -> report.status() == UNREADABLE)
                .flatMap(InputReport::problems)
                .map(String::valueOf)
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).isEqualTo("it is empty"),
                        problem -> assertThat(problem).contains("looks like text"),
                        problem -> assertThat(problem).contains("a zip archive"),
                        problem -> assertThat(problem).contains("at offset 0", "cut short"),
                        problem -> assertThat(problem).contains("no such file"),
                        problem -> assertThat(problem).contains("no file matches"));
        assertThat(packetsInVault()).isEqualTo(3000);
    }

    @Test
    void nothingReadableCreatesNothing() {
        assertThat(ingest(folder + "/missing").anyRead()).isFalse();
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"1, 3000, ALREADY_INGESTED", "2, 6000, NEW"})
    void anotherIngestMayCommitMeanwhile(int otherSeed, long packets, InputReport.Status status) throws IOException {
        String other = write("other.pcap", traffic(otherSeed, 3000).pcap());
        AtomicBoolean overtaken = new AtomicBoolean();
        Progress overtake = (done, total) -> {
            if (!overtaken.getAndSet(true)) {
                ingest(other);
            }
        };

        IngestSummary summary = new Ingest(this::vault, new IngestOptions(DecodingOptions.DEFAULTS, null, 2), overtake)
                .run(List.of(write("ours.pcap", TRAFFIC.pcap())), InputStream.nullInputStream());

        assertThat(status(summary)).isEqualTo(status);
        assertThat(summary.rowsByTable().getOrDefault("sources", 0L)).isEqualTo(status == NEW ? 1 : 0);
        assertThat(packetsInVault()).isEqualTo(packets);
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "gzip", "pipe"})
    void aTapsTwoDirectionsAreMerged(String form) throws Exception {
        Recording both = new Recording();
        TcpScript script = TcpScript.toPort(both, 9).handshake();
        for (int segment = 0; segment < 1500; segment++) {
            script.server.send(Frames.ACK);
            script.client.send(new byte[1000]);
        }
        script.server.send(Frames.ACK);
        List<List<Recording>> directions = List.of(new ArrayList<>(), new ArrayList<>());
        IntStream.range(0, both.size())
                .forEach(index -> directions.get(index % 2).add(both.slice(index, index + 1)));
        byte[] sent = Recording.merged(directions.get(0)).pcap();
        String received = write("received", Recording.merged(directions.get(1)).pcap());
        String first = form.equals("pipe") ? "-" : write("sent", form.equals("gzip") ? compress("gzip", sent) : sent);
        List<String> paths = List.of(received, first, write("received-again", Files.readAllBytes(Path.of(received))));

        IngestSummary summary = new Ingest(
                        this::vault, new IngestOptions(DecodingOptions.DEFAULTS, null, 2), Progress.NONE)
                .run(paths, new ByteArrayInputStream(sent));

        assertThat(summary.inputs()).extracting(InputReport::status).containsExactly(NEW, NEW, ALREADY_INGESTED);
        List<Long> roundTrips = new ArrayList<>();
        Vault vault = vault();
        List<Column> columns = List.of(Connections.HANDSHAKE_RTT_US, Connections.RTT_SAMPLES, Connections.RTT_MAX_US);
        vault.forEachRow(
                vault.snapshot().files(Connections.TABLE),
                columns,
                row -> columns.forEach(column -> roundTrips.add(row.getLong(column))));
        assertThat(roundTrips).containsExactly(2000L, 1500L, 1000L);
        try (Stream<Path> files = Files.walk(folder.resolve("vault"))) {
            assertThat(files)
                    .as("no copy of the pipe is left")
                    .allMatch(file -> file.toFile().length() < sent.length);
        }
    }

    @Test
    void aGrownCaptureReportsOnlyItsNewLoss() throws IOException {
        byte[] start = Frames.join(DropBlocks.section(), DropBlocks.packet(0, 1, 0), DropBlocks.statistics(0, 10, 0));
        byte[] grown = Frames.join(start, DropBlocks.packet(0, 2, 3), DropBlocks.statistics(0, 14, 0));

        assertThat(Stream.of(ingest(write("a", start)), ingest(write("a", grown)))
                        .map(summary -> summary.inputs().get(0)))
                .extracting(InputReport::records, InputReport::notes, InputReport::problems)
                .containsExactly(
                        tuple(1L, Map.of(DropCounts.NOTE, 10L), List.of()),
                        tuple(1L, Map.of(DropCounts.NOTE, 4L), List.of()));
    }

    private static Recording traffic(long seed, int packets) {
        Random random = new Random(seed);
        Recording recording = new Recording();
        for (int index = 0; index < packets; index++) {
            byte[] payload = new byte[1000];
            IntStream.range(0, 100).forEach(at -> payload[at] = (byte) random.nextInt());
            recording.ip(
                    index * 1000L, Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(4999 + (int) seed, 9, payload)));
        }
        return recording;
    }

    private byte[] compress(String program, byte[] bytes) throws Exception {
        String path = write("member", bytes);
        Outside.run(
                "sh",
                "-c",
                "\"$0\" -1 < \"$1\" > \"$1.z\"",
                Outside.program(program).toString(),
                path);
        return Files.readAllBytes(Path.of(path + ".z"));
    }

    private String write(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes).toString();
    }

    private Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private IngestSummary ingest(String... paths) {
        return new Ingest(
                        this::vault,
                        new IngestOptions(DecodingOptions.DEFAULTS, null, 2, allowOverlap, false, KeyRing.empty()),
                        Progress.NONE)
                .run(List.of(paths), InputStream.nullInputStream());
    }

    private IngestSummary pipe(byte[] bytes) {
        return new Ingest(
                        this::vault,
                        new IngestOptions(DecodingOptions.DEFAULTS, null, 1, allowOverlap, false, KeyRing.empty()),
                        Progress.NONE)
                .run(List.of("-"), new ByteArrayInputStream(bytes));
    }

    private static InputReport.Status status(IngestSummary summary) {
        return summary.inputs().get(0).status();
    }

    private long packetsInVault() {
        Vault vault = vault();
        LongAdder packets = new LongAdder();
        vault.forEachRow(
                vault.snapshot().files(Flows.TABLE),
                List.of(Flows.PACKETS),
                row -> packets.add(row.getLong(Flows.PACKETS)));
        return packets.sum();
    }
}
