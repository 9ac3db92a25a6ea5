package dev.tracevault.ingest;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.later;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.SavedExporters;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Recording;
import dev.tracevault.vault.Compaction;
import dev.tracevault.vault.Expiry;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExporterStatesTest {
    private static final byte[] TEMPLATE = set(2, template(256, "8:4 85:4 150:4 151:4"));
    private static final byte[] RATE = join(set(3, optionsTemplate(300, "144:4 34:4")), set(300, i32(1), i32(1000)));

    @TempDir
    Path folder;

    private int files;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void templatesRatesAndTotalsLastFromOneIngestToTheNext(boolean captured) throws IOException {
        for (byte[] message : List.of(report(1, TEMPLATE, RATE), report(2, TEMPLATE), report(3))) {
            IngestSummary summary = ingest(null, captured ? capture("192.0.2.1", message) : message);

            assertThat(summary.anyProblem()).isFalse();
            assertThat(summary.rowsByTable()).containsOnlyKeys("flows", "sources");
        }

        assertThat(bytes()).containsExactly("100000", "100000", "100000");
        assertThat(stateFiles()).hasSize(1);
    }

    @Test
    void anIpfixFileWithAnotherTemplateDoesNotTakeTheRate() throws IOException {
        ingest(null, report(1, TEMPLATE, RATE));
        ingest(null, later(70, ipfix(0, set(2, template(256, "1:4")), set(256, i32(5)))));
        ingest(null, later(80, ipfix(0, set(2, template(256, "1:4")), set(256, i32(6)))));

        assertThat(bytes()).containsExactly("100000", "5", "6");
    }

    @Test
    void anOlderFileAndAGrownOneCountNothingTwice() throws IOException {
        ingest(null, report(3, TEMPLATE));
        ingest(null, report(1, TEMPLATE));
        ingest(null, join(report(1, TEMPLATE), report(2)));
        ingest(null, report(4));

        assertThat(bytes()).containsExactly("0", "0", "100", "300");
    }

    @Test
    void eachSensorHasItsOwn() throws IOException {
        ingest("one", report(1, TEMPLATE, RATE));
        ingest("other", report(2, TEMPLATE));
        ingest("one", report(3));

        assertThat(bytes()).containsExactly("100000", "200", "200000");
    }

    @Test
    void netflowV5LeavesNoState() throws IOException {
        ingest(null, Exports.v5(0, 0, Exports.v5Record("10.0.0.1", 9, 0, 0)));

        assertThat(bytes()).containsExactly("9");
        assertThat(stateFiles()).isEmpty();
    }

    @Test
    void theStateIsEncryptedSurvivesUpkeepAndExpiresWithItsFlows() throws IOException {
        ingest(null, capture("192.0.2.1", report(1, TEMPLATE)));
        ingest(null, capture("192.0.2.1", report(2)));
        Compaction.run(vault(), 2, false);
        new Expiry(Instant.ofEpochSecond(SECONDS + 90), Long.MAX_VALUE).run(vault(), false);
        ingest(null, capture("192.0.2.1", report(3)));

        assertThat(bytes()).containsExactly("100", "100");
        assertThat(vault().snapshot().table(SavedExporters.TABLE.name())).isEmpty();
        List<String> seen = new ArrayList<>();
        List<Column> columns = SavedExporters.TABLE.columns().subList(3, 5);
        vault().withoutKeys()
                .forEachRow(stateFiles(), columns, row -> seen.add(row.values().toString()));
        assertThat(seen).containsOnly("[null, null]");

        new Expiry(Instant.ofEpochSecond(SECONDS + 999), Long.MAX_VALUE).run(vault(), false);
        assertThat(stateFiles()).isEmpty();
    }

    /** The second ingest commits while the first is reading. */
    @ParameterizedTest
    @CsvSource({"192.0.2.1, 400", "192.0.2.2, 700"})
    void concurrentIngestsKeepEachOthersState(String secondSender, long total) throws IOException {
        ingest(null, capture("192.0.2.1", report(1, TEMPLATE)));
        Path second = write(capture(secondSender, report(2, TEMPLATE)));
        AtomicBoolean started = new AtomicBoolean();
        Progress interrupting = (done, all) -> {
            if (!started.getAndSet(true)) {
                run(null, Progress.NONE, second);
            }
        };

        // Long enough for progress to be reported.
        Recording first = recording("192.0.2.1", report(3));
        IntStream.range(0, 2000)
                .forEach(index -> first.ip(180_000_000, ip("10.0.0.1", "10.0.0.2", 17, udp(1, 2, new byte[1400]))));

        run(null, interrupting, write(first.pcap()));
        ingest(null, capture(secondSender, report(4)));

        assertThat(started).isTrue();
        assertThat(bytes().stream().mapToLong(Long::parseLong).sum()).isEqualTo(total);
        assertThat(stateFiles()).hasSize(1);
    }

    @Test
    void aFirewallsTeardownInNfdumpsNextExportAddsOnlyTheRest() throws IOException {
        String header = "firstSeen,srcAddr,dstAddr,proto,bytes,packets,event,xEvent,direction\n";
        ingest(null, (header + "2026-01-01 00:00:00,10.0.0.1,10.0.0.2,6,30,1,UPDATE,0,0\n").getBytes(UTF_8));
        ingest(null, (header + "2026-01-01 00:01:00,10.0.0.1,10.0.0.2,6,35,2,DELETE,2000,1\n").getBytes(UTF_8));

        assertThat(new ExportIngest(folder, 1, true).select(Flows.BYTES, Flows.DIRECTION))
                .containsExactly("30 null", "5 egress");
    }

    @Test
    void aCapturesCopiesCountOnceAndItsGapsAreNotedButAreNoProblem() throws IOException {
        byte[] v5 = Exports.v5(0, 0, Exports.v5Record("10.0.0.1", 9, 0, 0));
        Recording recording = new Recording();
        for (int number : new int[] {0, 0, 1, 1, 5}) {
            byte[] datagram = ByteBuffer.wrap(v5.clone()).putInt(16, number).array();
            recording.ip(recording.size(), ip("192.0.2.1", "192.0.2.9", 17, udp(50_000, 2055, datagram)));
        }

        InputReport report = ingest(null, recording.pcap()).inputs().get(0);

        assertThat(bytes()).containsExactly("9", "9", "9");
        assertThat(report.records()).isEqualTo(3);
        assertThat(report.problems()).isEmpty();
        assertThat(report.notes())
                .isEqualTo(Map.of(
                        DuplicateFilter.NOTE,
                        2L,
                        "flow records lost before they arrived, by gaps in sequence numbers",
                        3L));
    }

    /** A report of one flow that gains 100 bytes a minute. */
    private static byte[] report(int minute, Object... setsBefore) {
        byte[] data = set(256, address("10.0.0.1"), i32(100 * minute), i32(SECONDS), i32(SECONDS + 60 * minute));
        return later(60 * minute, ipfix(0, join(setsBefore), data));
    }

    private static byte[] capture(String sender, byte[] message) {
        return recording(sender, message).pcap();
    }

    private static Recording recording(String sender, byte[] message) {
        long micros = (ByteBuffer.wrap(message).getInt(4) - SECONDS) * 1_000_000L;
        return new Recording().ip(micros, ip(sender, "192.0.2.9", 17, udp(50_000, 2055, message)));
    }

    private IngestSummary ingest(@Nullable String sensor, byte[] content) throws IOException {
        return run(sensor, Progress.NONE, write(content));
    }

    private Path write(byte[] content) throws IOException {
        return Files.write(folder.resolve("input" + files++), content);
    }

    private IngestSummary run(@Nullable String sensor, Progress progress, Path file) {
        IngestOptions options = new IngestOptions(
                new DecodingOptions(false, false, new FlowOptions(true, SamplingOverrides.NONE), LocalTimes.UNSTATED),
                sensor,
                1);
        return new Ingest(this::vault, options, progress).run(List.of(file.toString()), InputStream.nullInputStream());
    }

    private List<String> bytes() {
        return new ExportIngest(folder, 1, true).select(Flows.BYTES);
    }

    private List<DataFile> stateFiles() {
        return vault().snapshot().files(SavedExporters.TABLE);
    }

    private Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }
}
