package dev.tracevault.cli;

import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.output.Console;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForgetTest {
    private static final String HOST = "203.0.113.7";
    private static final String NEIGHBOUR = "203.0.113.77";
    private static final String COMPLETE = "The erasure is complete";

    /** The address as text, in a URL, in a reverse lookup, and as bytes. */
    private static final Pattern HOST_IN_ANY_FORM =
            Pattern.compile("203(\\.|%2E)0(\\.|%2E)113(\\.|%2E)7(?!7)|\\b7\\.113\\.0\\.203|"
                    + Pattern.quote(new String(address(HOST), ISO_8859_1)));

    private static final Pattern ANN = Pattern.compile("(?i)\\bann\\b(?!-marie)");

    @TempDir
    private Path folder;

    @Test
    void noFileOfTheVaultHoldsAForgottenAddressOrName() throws IOException {
        fillEveryKindOfFile();
        assertThat(placesOf(HOST_IN_ANY_FORM))
                .contains("tables/flows", "tables/connections", "tables/dns", "tables/http", "tables/auth")
                .contains("tables/sources", "tables/findings", "tables/audit", "tables/assets", "tables/watched")
                .contains(
                        "tables/_definitions",
                        "tables/_known_auth",
                        "tables/_exporter_state",
                        "evidence",
                        "_retired",
                        "_spool",
                        "_audit");
        assertThat(placesOf(ANN))
                .contains("tables/auth", "tables/http", "tables/assets", "evidence", "_spool", "_audit");
        Path deadWritersFile = folder.resolve("vault/_staging/" + "a".repeat(32) + "-0.orc");
        Files.copy(placed(vault().snapshot().files(Auth.TABLE).get(0)), deadWritersFile);

        Outcome host = run("forget", "--host", HOST, "--yes", "--drop-evidence").expect(0);

        assertThat(host.err())
                .contains(COMPLETE, "definition of the query watched")
                .doesNotContainPattern(HOST_IN_ANY_FORM);
        assertThat(placesOf(HOST_IN_ANY_FORM)).isEmpty();
        assertThat(sql("SELECT count(*) FROM sources")).containsExactly("7");
        assertThat(sql("SELECT sum(logins) FROM counted")).containsExactly("0");
        assertThat(sql("SELECT DISTINCT ip FROM assets")).containsExactly(NEIGHBOUR);

        run("forget", "--user", "ann", "--yes", "--drop-evidence").expect(0);

        assertThat(placesOf(ANN)).isEmpty();
        assertThat(sql("SELECT DISTINCT user_name FROM auth ORDER BY 1")).containsExactly("ann-marie", "joanna");
        assertThat(sql("SELECT uri FROM http")).containsExactly("/" + NEIGHBOUR);
        assertThat(sql("SELECT count(*) FROM evidence")).containsExactly("1");
        assertThat(placesOf(Pattern.compile("joanna"))).contains("_spool", "_audit", "evidence");
        run("verify").expect(0);
    }

    @Test
    void rewritesOnlyTheFilesThatHoldARareAddress() throws IOException {
        List<String> days = new ArrayList<>(List.of("ingest"));
        for (int day = 0; day < 8; day++) {
            byte[] export = Exports.v5(
                    5000,
                    0,
                    Exports.v5Record(NEIGHBOUR, 100, 1000, 2000),
                    Exports.v5Record(day == 5 ? HOST : "192.0.2.1", 100, 1000, 2000));
            ByteBuffer.wrap(export).putInt(8, Exports.SECONDS + 3600 + 86_400 * day);
            days.add(write("day" + day, export));
        }
        run(days.toArray(String[]::new)).expect(0);
        List<DataFile> before = vault().snapshot().allFiles();

        run("forget", "--host", HOST, "--yes").expect(0);

        List<DataFile> after = vault().snapshot().allFiles();
        assertThat(vault().snapshot().version()).isEqualTo(2);
        assertThat(vault().snapshot().files(Flows.TABLE)).hasSize(8);
        assertThat(before.stream().filter(file -> !after.contains(file)))
                .singleElement()
                .satisfies(file -> assertThat(file.day()).hasToString("2026-01-06"));
        assertThat(sql("SELECT count(*) FROM flows")).containsExactly("15");
    }

    @Test
    void changesNothingUntilTheUserAgrees() throws IOException {
        run("ingest", "--keep-evidence", write("auth.log", logins("ann", HOST, 0, 2) + logins("bob", NEIGHBOUR, 2, 1)))
                .expect(0);
        Map<String, String> before = DecryptedVault.of(vault());

        assertThat(run("forget", "--user", "ann", "--dry-run", "--yes")
                        .expect(0)
                        .err())
                .contains("auth  2 rows in 1 file (2 by user_name)", "auth.log", "holds it");
        assertThat(run("forget", "--user", "ann").expect(2).err()).contains("give --yes, with --drop-evidence or");
        assertThat(inTerminal("y\nno\n", "forget", "--user", "ann").expect(1).err())
                .contains("Nothing was changed");
        assertThat(run("forget", "--source", "12", "--yes").expect(1).err()).contains("no source 12");
        assertThat(run("forget", "--host", "203.0.113", "--yes").expect(2).err())
                .contains("an address or a subnet");
        assertThat(run("forget", "--user", " ", "--yes").expect(2).err()).contains("needs a name");
        assertThat(run("forget", "--user", "ann", "--host", HOST).expect(2).err())
                .contains("give one of");
        assertThat(run("forget", "--user", "ann", "--yes", "--spool", folder.toString())
                        .expect(1)
                        .err())
                .contains("not a collector's spool");
        Path someKeys = folder.resolve("some-keys");
        run("keys", "export", "--only", "identities", "--out", someKeys.toString())
                .expect(0);
        assertThat(Outcome.of(folder.resolve("vault"), someKeys, new byte[0], "forget", "--user", "ann", "--yes")
                        .expect(1)
                        .err())
                .contains("key");
        assertThat(DecryptedVault.of(vault())).isEqualTo(before);

        assertThat(inTerminal("y\nyes\n", "forget", "--user", "ann").expect(0).err())
                .contains(COMPLETE);
        assertThat(placesOf(ANN)).isEmpty();
    }

    @Test
    void isNotCompleteWhileEvidenceOrADamagedFileMayHoldTheValue() throws IOException {
        run("ingest", "--keep-evidence", write("auth.log", logins("ann", HOST, 0, 2)))
                .expect(0);
        run("ingest", write("other.log", logins("bob", NEIGHBOUR, 2, 1))).expect(0);
        try (Transaction transaction = vault().begin(null)) {
            transaction
                    .correction()
                    .setAside(transaction.base().files(Auth.TABLE).get(1));
            transaction.commit();
        }
        Path listed = placed(vault().snapshot().files(Auth.TABLE).get(0));
        Path unlisted = Files.copy(listed, listed.resolveSibling("0-0.orc"));

        assertThat(run("forget", "--host", HOST, "--yes").expect(3).err())
                .contains("Removed 2 rows", "would bring the rows back", "--drop-evidence", "--drop-damaged")
                .doesNotContain("complete");
        assertThat(run("forget", "--host", HOST, "--yes", "--drop-evidence")
                        .expect(3)
                        .err())
                .contains("Removed 0 rows; dropped 1 whole file", "--drop-damaged");
        assertThat(unlisted).exists();
        assertThat(run("forget", "--host", HOST, "--yes", "--drop-damaged")
                        .expect(0)
                        .err())
                .contains(COMPLETE);

        assertThat(placesOf(HOST_IN_ANY_FORM)).isEmpty();
        run("verify").expect(0);
    }

    @Test
    void aSecondRunDeletesWhatAKillAfterTheCommitLeft() throws IOException {
        run("ingest", write("auth.log", logins("ann", HOST, 0, 2) + logins("bob", NEIGHBOUR, 2, 1)))
                .expect(0);
        Path old = placed(vault().snapshot().files(Auth.TABLE).get(0));
        byte[] content = Files.readAllBytes(old);
        run("forget", "--user", "ann", "--yes").expect(0);
        Files.write(old, content);
        Path spool = folder.resolve("spool");
        fillSpool(spool);
        Files.write(spool.resolve("forget.draft"), new byte[20]);
        Files.write(spool.resolve("0000000009-1.spool"), new byte[100]);

        Outcome again = run("forget", "--user", "ann", "--yes", "--spool", spool.toString())
                .expect(0);

        assertThat(again.err()).contains("3 records, and 120 B that a crash left unreadable", COMPLETE);
        assertThat(old).doesNotExist();
        assertThat(run("forget", "--user", "ann", "--spool", spool.toString())
                        .expect(0)
                        .err())
                .contains("Found nothing");
    }

    @Test
    void aForgottenSourceTakesItsEvidenceAndCanBeIngestedAgain() throws IOException {
        // The record gives running totals, which the vault remembers.
        String export = write(
                "totals.ipfix",
                Exports.ipfix(
                        1,
                        Exports.set(2, Exports.template(256, "8:4 12:4 86:4 85:4 150:4 151:4")),
                        Exports.set(
                                256,
                                address(HOST),
                                address(NEIGHBOUR),
                                i32(5),
                                i32(500),
                                i32(Exports.SECONDS - 60),
                                i32(Exports.SECONDS))));
        String log = write("auth.log", logins("ann", HOST, 0, 2));
        run("ingest", "--keep-evidence", export, log).expect(0);
        Files.writeString(Path.of(log), logins("bob", NEIGHBOUR, 2, 1), StandardOpenOption.APPEND);
        run("ingest", "--keep-evidence", log).expect(0);
        List<String> ids = sql("SELECT source_id FROM sources ORDER BY name, start_offset");

        run("forget", "--source", ids.get(2), "--yes").expect(0);
        Outcome firstPart = run("forget", "--source", ids.get(0), "--yes").expect(3);

        assertThat(firstPart.err()).contains("To forget them too, add --source " + ids.get(1));
        assertThat(sql("SELECT user_name FROM auth UNION ALL SELECT src_ip FROM flows"))
                .containsExactly("bob");
        assertThat(sql("SELECT source_id FROM evidence")).containsExactly(ids.get(1));

        run("forget", "--source", ids.get(1), "--yes").expect(0);
        assertThat(placesOf(HOST_IN_ANY_FORM)).isEmpty();
        run("ingest", export, log).expect(0);

        assertThat(sql("SELECT sum(bytes) FROM flows UNION ALL SELECT count(*) FROM auth"))
                .containsExactlyInAnyOrder("500", "3");
    }

    @Test
    void anEventThatAnotherSourceHadTooStays() throws IOException {
        run("ingest", write("first.log", logins("ann", HOST, 0, 6))).expect(0);
        run("ingest", write("second.log", logins("ann", HOST, 3, 6))).expect(0);
        String first = sql("SELECT source_id FROM sources WHERE name LIKE '%first.log'")
                .get(0);

        assertThat(run("forget", "--source", first, "--yes").expect(0).err())
                .contains("3 rows are stored again as theirs");
        assertThat(sql("SELECT count(*), min(src_port) FROM auth")).containsExactly("6\t4003");
    }

    @Test
    void saysSoIfACollectorHasUsedASpoolThatWasNotSearched() throws IOException {
        run("ingest", write("auth.log", logins("ann", HOST, 0, 1))).expect(0);
        Path spool = folder.resolve("spool");
        fillSpool(spool);
        vault().untilCommitted(transaction -> {
            transaction.mark(Spool.MARK + Spool.idIn(spool).orElseThrow(), 1);
            return spool;
        });

        assertThat(run("forget", "--user", "ann", "--yes").expect(0).err())
                .contains("--spool DIR")
                .doesNotContain(COMPLETE);
        assertThat(run("forget", "--user", "ann", "--yes", "--spool", spool.toString())
                        .expect(0)
                        .err())
                .contains("took it out of 3 records", COMPLETE);
    }

    private void fillEveryKindOfFile() throws IOException {
        run("init").expect(0);
        var keptQueries = KeptResults.define(
                vault(),
                Map.of(
                        "watched",
                        "SELECT '" + HOST + "' AS ip, count(*) AS logins FROM auth",
                        "counted",
                        "SELECT count(*) AS logins FROM auth WHERE src_ip = '" + HOST + "'"),
                1);
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write((logins("root", HOST, 0, 9) + logins("ann", NEIGHBOUR, 10, 1)).getBytes(UTF_8));
        }
        run(
                        "ingest",
                        "--keep-evidence",
                        write("from-" + HOST + ".log.gz", compressed.toByteArray()),
                        write("web.pcap", traffic()))
                .expect(0);
        run(
                        "ingest",
                        "--keep-evidence",
                        write("clean.log", logins("joanna", NEIGHBOUR, 20, 1) + logins("ann-marie", NEIGHBOUR, 21, 1)))
                .expect(0);
        run("ingest", write("copy.log", logins("root", HOST, 2, 4))).expect(0);
        run("ingest", "--sensor", "tap-" + HOST, write("tap.log", logins("carl", NEIGHBOUR, 30, 1)))
                .expect(0);
        byte[] export = Exports.v9(
                1, 0, Exports.set(0, Exports.template(256, "8:4 1:4")), Exports.set(256, address(NEIGHBOUR), i32(9)));
        byte[] exports = new Recording()
                .ip(0, Frames.ip(HOST, "192.0.2.2", 17, Frames.udp(2055, 2055, export)))
                .pcap();
        run("ingest", "--as", "flows", write("exports.pcap", exports)).expect(0);
        run("ingest", "--table", "assets", write("assets.csv", "ip,owner\n" + HOST + ",bob\n" + NEIGHBOUR + ",Ann\n"))
                .expect(0);
        run("detect", "--store", "brute-force").expect(0);
        keptQueries.values().forEach(job -> job.accept(vault()));
        AuditTrail.commit(vault(), "full", null, "sql", "SELECT * FROM flows WHERE src_ip = '" + HOST + "'");
        run("compact").expect(0);
        fillSpool(folder.resolve("vault/_spool"));
        Path journal = Files.createDirectories(folder.resolve("vault/_audit/0")).resolve("1.journal");
        try (SealedLog.Writer out = new SealedLog.Writer(journal, SealingKey.ofVault(vault().keys()))) {
            for (String request : List.of("host " + HOST, "logins --user ann", "logins --user joanna")) {
                out.append(AuditTrail.Entry.now("full", null, "report", request).toBytes());
            }
        }
    }

    /** Gives the spool a waiting segment, saved state and set-aside records. */
    private void fillSpool(Path spoolFolder) throws IOException {
        IpAddress relay = IpAddress.parse("192.0.2.2").orElseThrow();
        List<SpoolRecord> records = List.of(
                SpoolRecord.SyslogMessage.now(relay, 514, utf8(logins("ann", NEIGHBOUR, 40, 1))),
                SpoolRecord.SyslogMessage.now(relay, 514, utf8(logins("joanna", NEIGHBOUR, 41, 1))),
                SpoolRecord.SyslogMessage.now(IpAddress.parse(HOST).orElseThrow(), 514, utf8("hello")),
                SpoolRecord.FlowDatagram.now(
                        relay, 2055, ByteBuffer.wrap(Exports.v5(0, 0, Exports.v5Record(HOST, 1, 0, 0)))),
                new SpoolRecord.CommittedLine(0, relay, OptionalLong.empty(), utf8(logins("root", HOST, 42, 1))),
                new SpoolRecord.PendingRow("connections", 0, 0, "{\"client_ip\": \"" + HOST + "\"}"));
        Inbox inbox = new Inbox(Long.MAX_VALUE);
        records.forEach(inbox::offer);
        try (Spool spool = new Spool(spoolFolder, vault().keys(), warning -> {})) {
            spool.drain(inbox);
            SpoolSegment segment = spool.waiting().get(0);
            spool.saveState(segment, records.stream());
            spool.setAside(segment, records.stream(), "a test");
        }
    }

    private static byte[] traffic() {
        Recording recording = new Recording();
        new TcpScript(recording, HOST, 40_000, "198.51.100.1", 22).handshake().close();
        int port = 41_000;
        for (String uri : List.of("/?ip=" + HOST.replace(".", "%2E"), "/~ann/", "/" + NEIGHBOUR)) {
            TcpScript web = new TcpScript(recording, "192.0.2.1", port++, "198.51.100.1", 80).handshake();
            web.client.send("GET " + uri + " HTTP/1.1\r\nHost: example.com\r\n\r\n");
            web.close();
        }
        byte[] answer =
                join("0001 8180 0001 0001 0000 0000 016100 0001 0001 c00c 0001 0001 0000003c 0004", address(HOST));
        byte[] reverse = join(
                "0002 0100 0001 0000 0000 0000",
                "\0017\003113\0010\003203\007in-addr\004arpa\0".getBytes(UTF_8),
                "000c 0001");
        recording.ip(0, Frames.ip("192.0.2.53", "192.0.2.1", 17, Frames.udp(53, 42_000, answer)));
        recording.ip(0, Frames.ip("192.0.2.1", "192.0.2.53", 17, Frames.udp(42_001, 53, reverse)));
        return recording.inTimeOrder().pcap();
    }

    private static String logins(String user, String from, int firstSecond, int count) {
        return IntStream.range(firstSecond, firstSecond + count)
                .mapToObj(second -> "2026-01-01T00:00:" + second / 10 + second % 10 + "Z web sshd[" + (100 + second)
                        + "]: Failed password for " + user + " from " + from + " port " + (4000 + second) + " ssh2\n")
                .collect(Collectors.joining());
    }

    /** The tables and the other top folders in which some file holds the value. */
    private List<String> placesOf(Pattern value) throws IOException {
        return DecryptedVault.of(vault()).entrySet().stream()
                .filter(file -> value.matcher(file.getValue()).find())
                .map(file -> Stream.of(file.getKey().split("/", -1))
                        .limit(file.getKey().startsWith("tables/") ? 2 : 1)
                        .collect(Collectors.joining("/")))
                .distinct()
                .toList();
    }

    private static ByteBuffer utf8(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    private String write(String name, String text) throws IOException {
        return write(name, text.getBytes(UTF_8));
    }

    private String write(String name, byte[] content) throws IOException {
        return Files.write(folder.resolve(name), content).toString();
    }

    private Path placed(DataFile file) {
        return folder.resolve("vault").resolve(file.path());
    }

    private Vault vault() {
        return Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private List<String> sql(String query) {
        return run("sql", "--format=tsv", query).rows();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }

    private Outcome inTerminal(String answers, String... arguments) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = Console.of(
                new ByteArrayInputStream(answers.getBytes(UTF_8)),
                OutputStream.nullOutputStream(),
                err,
                new Console.Terminal(true, false, false, 80),
                Map.of("TRACEVAULT_VAULT", folder + "/vault", "TRACEVAULT_KEYSTORE", folder + "/keystore"));
        int status = Tracevault.run(console, arguments);
        return new Outcome(status, "", err.toString(UTF_8));
    }
}
