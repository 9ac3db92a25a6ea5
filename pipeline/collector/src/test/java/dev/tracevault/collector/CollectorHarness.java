package dev.tracevault.collector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.jobs.ScheduledJob;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.LocalMachine;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.IpAddress;
import dev.tracevault.net.TlsFiles;
import dev.tracevault.query.VaultReader;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.testing.Await;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A vault in a folder, and a {@link Collector} on loopback that can be started and stopped repeatedly. Only this class
 * uses the collector's Java API: the tests look at sockets, files, metrics and the vault.
 */
final class CollectorHarness implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final List<InetSocketAddress> ANY_PORT = List.of(new InetSocketAddress(LOOPBACK, 0));
    private static final int SENDER_PORT = 5000;

    // A test may change these before it calls start(). The collector always listens for flows and syslog.
    Duration roll = Duration.ofMinutes(5);
    List<Path> followed = List.of();
    List<Path> watched = List.of();
    List<String> interfaces = List.of();
    String captureFilter;
    TlsFiles syslogTls;
    Path syslogClientCa;
    Integer year;
    ZoneId zone;
    LocalMachine machine;
    boolean keepEvidence;
    boolean keepDuplicates;

    private final Path folder;
    private final Map<String, String> keptQueries = new LinkedHashMap<>();
    private final List<SpoolRecord> unspooled = new ArrayList<>();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private Collector collector;
    private String inputs = "";

    CollectorHarness(Path folder) {
        this.folder = folder;
    }

    /** Appends the query's result to the table after each roll. */
    void keep(String table, String sql) {
        keptQueries.put(table, sql);
    }

    CollectorHarness start() throws IOException, InterruptedException {
        writeSpool();
        Vault vault = vault().receivingLive();
        IngestOptions ingest = new IngestOptions(
                new DecodingOptions(false, keepDuplicates, FlowOptions.DEFAULTS, new LocalTimes(year, zone, machine)),
                null,
                2,
                false,
                keepEvidence,
                KeyRing.empty());
        CollectorSettings settings = new CollectorSettings(
                ANY_PORT,
                ANY_PORT,
                syslogTls,
                syslogClientCa,
                interfaces,
                captureFilter,
                watched,
                followed,
                List.of(),
                roll,
                spoolFolder(),
                ingest);
        var jobs = KeptResults.define(vault, keptQueries, 1).entrySet().stream()
                .map(job -> new ScheduledJob(job.getKey(), job.getValue()))
                .toList();
        collector = new Collector(vault, settings, jobs, messages::add);
        inputs = String.join(", ", collector.start());
        return this;
    }

    /** Stops the collector if it runs, and throws unless it has committed everything. */
    void stop() throws IOException {
        Collector running = collector;
        collector = null;
        if (running != null) {
            running.close();
        }
    }

    /** Commits what waits in the spool or in followed files. */
    void startAndStop() throws IOException, InterruptedException {
        start().stop();
    }

    @Override
    public void close() throws IOException {
        stop();
    }

    int flowPort() {
        return port("flows");
    }

    int syslogPort() {
        return port("syslog");
    }

    void sendFlows(DatagramSocket exporter, byte[]... datagrams) throws IOException {
        for (byte[] datagram : datagrams) {
            exporter.send(new DatagramPacket(datagram, datagram.length, LOOPBACK, flowPort()));
        }
    }

    /** What the collector has logged, in all of its runs. */
    String messages() {
        return String.join("\n", messages);
    }

    String metrics() {
        return collector.metrics();
    }

    Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    /** Each row has tabs between its values. */
    List<String> sql(String query) throws IOException {
        List<String> result = new ArrayList<>();
        try (VaultReader reader = VaultReader.open(folder + "/vault", folder.resolve("keystore"));
                VaultReader.Rows rows = reader.query(query)) {
            while (rows.next()) {
                result.add(IntStream.range(0, rows.columnNames().size())
                        .mapToObj(column -> String.valueOf(rows.value(column)))
                        .collect(Collectors.joining("\t")));
            }
        }
        return result;
    }

    /** Waits until the query gives these rows. It may fail at first, as a kept table exists only once it has rows. */
    void awaitRows(String query, String... rows) throws Exception {
        Await.until(
                () -> rowsOrError(query).equals(List.of(rows)), () -> messages() + query + ": " + rowsOrError(query));
    }

    /** Ingests the flow exports in a capture, without a collector. */
    void ingestExports(Path capture) {
        ingest(capture, new FlowOptions(true, FlowOptions.DEFAULTS.samplingRates()));
    }

    void ingestLog(Path log) {
        ingest(log, FlowOptions.DEFAULTS);
    }

    private void ingest(Path file, FlowOptions flows) {
        IngestOptions options =
                new IngestOptions(new DecodingOptions(false, false, flows, LocalTimes.UNSTATED), null, 1);
        assertThat(new Ingest(this::vault, options, Progress.NONE)
                        .run(List.of(file.toString()), InputStream.nullInputStream())
                        .anyProblem())
                .isFalse();
    }

    // The next start finds these in its spool, as after a crash. A test can thus choose senders and times of arrival.

    void spoolSyslog(String sender, long arrivalNanos, byte[] message) {
        unspooled.add(new SpoolRecord.SyslogMessage(
                arrivalNanos, IpAddress.parse(sender).orElseThrow(), SENDER_PORT, ByteBuffer.wrap(message)));
    }

    void spoolExport(String sender, long arrivalNanos, byte[] export) {
        unspooled.add(datagram(sender, SENDER_PORT, arrivalNanos, export));
    }

    void spoolPacket(long arrivalNanos, int linkType, byte[] frame) {
        unspooled.add(
                new SpoolRecord.CapturedFrame(arrivalNanos, "eth0", linkType, frame.length, ByteBuffer.wrap(frame)));
    }

    /** Saves a template from an exporter on loopback as decoder state, in the form that release 0.1.0 used. */
    void saveOldTemplate(int exporterPort, byte[] export) throws IOException {
        saveState(new SpoolRecord.TemplateDatagram(
                datagram("127.0.0.1", exporterPort, System.currentTimeMillis() * 1_000_000, export)));
    }

    /** Saves one record of decoder state that cannot be restored. */
    void saveDamagedState() throws IOException {
        saveState(new SpoolRecord.PendingRow("no such table", 0, 0, ""));
    }

    Path spoolFolder() {
        return folder.resolve("vault/_spool");
    }

    private void writeSpool() throws IOException {
        if (!unspooled.isEmpty()) {
            Inbox inbox = new Inbox(Long.MAX_VALUE);
            unspooled.forEach(inbox::offer);
            unspooled.clear();
            try (Spool spool = openSpool()) {
                spool.drain(inbox);
            }
        }
    }

    private void saveState(SpoolRecord state) throws IOException {
        try (Spool spool = openSpool()) {
            spool.drain(new Inbox(0));
            spool.endSegment();
            SpoolSegment committed = spool.waiting().get(0);
            spool.saveState(committed, Stream.of(state));
            spool.remove(committed);
        }
    }

    private Spool openSpool() throws IOException {
        return new Spool(spoolFolder(), vault().keys(), warning -> {});
    }

    private static SpoolRecord.FlowDatagram datagram(String sender, int port, long arrivalNanos, byte[] bytes) {
        return new SpoolRecord.FlowDatagram(
                arrivalNanos, IpAddress.parse(sender).orElseThrow(), port, 0, ByteBuffer.wrap(bytes));
    }

    private int port(String input) {
        Matcher port = Pattern.compile(input + " on \\w+ \\S*:(\\d+)").matcher(inputs);
        assertThat(port.find()).as(inputs).isTrue();
        return Integer.parseInt(port.group(1));
    }

    private List<String> rowsOrError(String query) {
        try {
            return sql(query);
        } catch (IOException e) {
            return List.of(e.toString());
        }
    }
}
