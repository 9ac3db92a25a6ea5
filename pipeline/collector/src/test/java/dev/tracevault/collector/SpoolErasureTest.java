package dev.tracevault.collector;

import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.collector.erasure.Erasure;
import dev.tracevault.collector.erasure.ErasureResult;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** After an erasure, the collector goes on from its spool and loses nothing else. */
class SpoolErasureTest {
    private static final String ROUTER = "192.0.2.200";
    private static final String GONE = "10.0.0.1";

    @TempDir
    private Path folder;

    private CollectorHarness harness;

    @BeforeEach
    void makeHarness() {
        harness = new CollectorHarness(folder);
    }

    @AfterEach
    void stop() throws IOException {
        harness.close();
    }

    @Test
    void aDatagramKeepsItsOtherFlowsAndItsTemplates() throws Exception {
        byte[] template = Exports.template(256, "8:4 12:4 2:4 1:4");
        harness.spoolExport(ROUTER, Exports.SECONDS * 1_000_000_000L, Exports.v9(1, 0, Exports.set(0, template)));
        harness.startAndStop();
        byte[] records = Exports.set(256, flow("10.0.0.11"), flow(GONE), flow("10.0.0.12"));
        byte[] v5 = Exports.v5(
                5000, 0, Exports.v5Record(GONE, 100, 1000, 2000), Exports.v5Record("10.0.0.13", 100, 1000, 2000));
        List<SpoolRecord> waiting = List.of(
                datagram(Exports.v9(1, 0, records)),
                datagram(v5),
                datagram(Exports.ipfix(2, Exports.set(2, template), Exports.set(256, flow(GONE)))),
                datagram(Exports.ipfix(2, Exports.set(256, flow("10.0.0.14")))),
                datagram(Exports.sflow(ROUTER, sample(GONE), sample("10.0.0.15"))),
                frame(GONE),
                frame("10.0.0.16"));
        spool(waiting);

        ErasureResult result = run(Erasure.ofHost(harness.vault(), Subnet.parse(GONE), List.of()));
        harness.startAndStop();

        assertThat(result.records()).isEqualTo(5);
        assertThat(result.remains()).isEmpty();
        assertThat(harness.sql("SELECT src_ip FROM flows ORDER BY 1"))
                .containsExactly("10.0.0.11", "10.0.0.12", "10.0.0.13", "10.0.0.14", "10.0.0.15", "10.0.0.16");
        assertThat(harness.sql("SELECT sum(skipped) FROM sources")).containsExactly("0");
    }

    @Test
    void aFollowedFileIsNotReadAgain() throws Exception {
        Path log = Files.writeString(
                folder.resolve("auth.log"), AuthLines.failedLogin("ann") + AuthLines.failedLogin("bob"));
        harness.followed = List.of(log);
        harness.startAndStop();

        assertThat(forgetAnn().rows()).isEqualTo(1);
        Files.writeString(log, AuthLines.failedLogin("joanna"), StandardOpenOption.APPEND);
        harness.startAndStop();

        assertThat(harness.sql("SELECT user_name FROM auth ORDER BY 1")).containsExactly("bob", "joanna");
    }

    @Test
    void aSpoolThatIsInUseIsLeftAloneAndReported() throws Exception {
        byte[] lines = (AuthLines.failedLogin("ann") + AuthLines.failedLogin("bob")).getBytes(UTF_8);
        spool(List.of(new SpoolRecord.FollowedLines(
                System.currentTimeMillis() * 1_000_000, "/var/log/auth.log", lines.length, 0, ByteBuffer.wrap(lines))));

        try (Spool running = openSpool()) {
            assertThat(forgetAnn().remains())
                    .singleElement()
                    .asString()
                    .contains(running.folder().toString(), "Stop the collector");
        }
        assertThat(forgetAnn().remains()).isEmpty();
        harness.startAndStop();

        assertThat(harness.sql("SELECT user_name FROM auth")).containsExactly("bob");
    }

    @Test
    void aFollowedSourceStaysUntilItsLinesCanBeTakenOutOfTheSpool() throws Exception {
        harness.followed = List.of(Files.writeString(folder.resolve("auth.log"), AuthLines.failedLogin("ann")));
        harness.startAndStop();
        Set<Long> ids =
                Set.of(Long.valueOf(harness.sql("SELECT source_id FROM auth").get(0)));

        try (Spool running = openSpool()) {
            assertThatThrownBy(() -> run(Erasure.ofSources(harness.vault(), ids, List.of())))
                    .hasMessageContainingAll(
                            "no row was removed", running.folder().toString());
        }

        ErasureResult result = run(Erasure.ofSources(harness.vault(), ids, List.of()));
        assertThat(result.records()).isEqualTo(1);
        assertThat(result.remains()).isEmpty();
    }

    private ErasureResult forgetAnn() {
        return run(Erasure.ofUser(harness.vault(), "ann", List.of()));
    }

    private static ErasureResult run(Erasure erasure) {
        return erasure.run(erasure.plan(), Set.of());
    }

    private void spool(List<SpoolRecord> records) throws IOException {
        Inbox inbox = new Inbox(Long.MAX_VALUE);
        records.forEach(inbox::offer);
        try (Spool spool = openSpool()) {
            spool.drain(inbox);
        }
    }

    private Spool openSpool() throws IOException {
        return new Spool(harness.spoolFolder(), harness.vault().keys(), warning -> {});
    }

    private static SpoolRecord datagram(byte[] export) {
        return new SpoolRecord.FlowDatagram(
                Exports.SECONDS * 1_000_000_000L,
                IpAddress.parse(ROUTER).orElseThrow(),
                5000,
                0,
                ByteBuffer.wrap(export));
    }

    /** Its 10 packets and 256 bytes spell the forgotten address between them. */
    private static byte[] flow(String source) {
        return join(address(source), address("198.51.100.1"), i32(10), i32(256));
    }

    private static byte[] sample(String source) {
        return Exports.flowSample(1, Exports.sampledHeader(ethernet(source)));
    }

    private static SpoolRecord frame(String source) {
        byte[] frame = ethernet(source);
        return new SpoolRecord.CapturedFrame(
                System.currentTimeMillis() * 1_000_000, "eth0", 1, frame.length, ByteBuffer.wrap(frame));
    }

    private static byte[] ethernet(String source) {
        return Frames.ethernet(Frames.ip(source, "198.51.100.1", 17, Frames.udp(4000, 4001, new byte[4])));
    }
}
