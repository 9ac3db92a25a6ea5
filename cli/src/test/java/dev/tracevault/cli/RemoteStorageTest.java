package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RemoteFiles;
import dev.tracevault.testing.S3Server;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands with their vault, inputs and outputs on a real HDFS, and on moto's S3. */
@Tag("slow")
@Timeout(300)
final class RemoteStorageTest {
    private static final List<String> QUERIES = List.of(
            "SELECT * EXCLUDE (source_id) FROM flows ORDER BY ALL",
            "SELECT * EXCLUDE (source_id) FROM auth ORDER BY ALL",
            "SELECT * EXCLUDE (source_id) FROM connections ORDER BY ALL");

    private static MiniDFSCluster hdfs;

    @TempDir
    Path home;

    @BeforeAll
    static void start(@TempDir Path storage) throws IOException {
        hdfs = new MiniDFSCluster.Builder(new Configuration(), storage.toFile()).build();
        hdfs.waitActive();
    }

    @AfterAll
    static void stop() {
        hdfs.shutdown();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hdfs", "s3a"})
    void aRemoteVaultOfRemoteInputsAnswersAsALocalOneDoes(String scheme) throws Exception {
        Path root = newRoot(scheme);
        Path vault = root.resolve("vault");
        Path local = home.resolve("vault");
        Incident incident = Incident.writeTo(home.resolve("in"));
        upload(incident.capture(), root.resolve("in/day 1/office.pcap"));
        upload(incident.authLog(), root.resolve("in/auth.log"));
        upload(incident.flows(), root.resolve("exports/a/router.ipfix"));
        upload(incident.blocklist(), root.resolve("exports/a/other.csv"));
        run(local, "ingest", "--keep-evidence", incident.capture(), incident.authLog(), incident.flows())
                .expect(0);

        run(vault, "init").expect(0);
        run(vault, "ingest", "--keep-evidence", root.resolve("in")).expect(0);
        run(vault, "keys", "rotate").expect(0);
        run(vault, "ingest", root + "/exports/*/*.ipfix").expect(0);
        run(vault, "keys", "rewrap", "--master-key", "keystore:second").expect(0);
        run(vault, "ingest", root.resolve("in")).expect(0);

        for (String query : QUERIES) {
            assertThat(sql(vault, query)).isNotEmpty().isEqualTo(sql(local, query));
        }
        String connection =
                sql(vault, "SELECT connection_id FROM connections ORDER BY ts").get(0);
        run(vault, "extract", "--connection", connection, "--out", home.resolve("remote.pcap"))
                .expect(0);
        run(local, "extract", "--connection", connection, "--out", home.resolve("local.pcap"))
                .expect(0);
        assertThat(home.resolve("remote.pcap")).hasSameBinaryContentAs(home.resolve("local.pcap"));
        assertThat(run(vault, "status").expect(0).out()).contains(vault.toString(), "Commits   4");
        run(vault, "verify").expect(0);

        Files.write(vault.resolve("vault.json"), Files.readAllBytes(local.resolve("vault.json")));
        assertThat(run(vault, "status").expect(1).err()).contains("now holds another of your vaults");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hdfs", "s3a"})
    void rowsAreReplacedRepairedAndForgottenThere(String scheme) throws Exception {
        Path vault = newRoot(scheme).resolve("vault");
        Path log = Files.writeString(home.resolve("auth.log"), """
                Mar  1 10:00:00 web sshd[1]: Failed password for ann from 192.0.2.1 port 4001 ssh2
                Mar  1 10:00:05 web sshd[2]: Failed password for bob from 192.0.2.2 port 4002 ssh2
                """);
        String logins = "SELECT user_name, hour(ts) FROM auth ORDER BY ts";
        run(vault, "ingest", "--keep-evidence", "--year=2024", log).expect(0);
        run(vault, "ingest", "--replace", "--zone=+02:00", log).expect(0);

        Path day = vault.resolve("tables/auth/day=2024-03-01");
        assertThat(RemoteFiles.list(day)).hasSize(1);
        Files.write(day.resolve(RemoteFiles.list(day).keySet().iterator().next()), new byte[100]);
        run(vault, "repair").expect(0);
        assertThat(sql(vault, logins)).containsExactly("ann\t8", "bob\t8");

        assertThat(run(vault, "forget", "--user=ann", "--yes", "--drop-evidence")
                        .expect(0)
                        .err())
                .contains("The erasure is complete");
        assertThat(sql(vault, logins)).containsExactly("bob\t8");
        assertThat(RemoteFiles.list(day)).hasSize(1);
        for (String folder : List.of("evidence", "_retired", "_damaged")) {
            assertThat(RemoteFiles.list(vault.resolve(folder))).isEmpty();
        }
        run(vault, "verify").expect(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hdfs", "s3a"})
    void filesAndFoldersAreSealedAndUnsealedThere(String scheme) throws Exception {
        Path root = newRoot(scheme);
        Path vault = home.resolve("vault");
        Incident incident = Incident.writeTo(home.resolve("in"));
        byte[] capture = Files.readAllBytes(incident.capture());
        run(vault, "init").expect(0);

        run(vault, "seal", incident.flows(), root.resolve("one.sealed")).expect(0);
        assertThat(run(vault, "seal", incident.capture(), root.resolve("one.sealed"))
                        .expect(1)
                        .err())
                .contains("exists already");
        run(vault, "seal", "--force", incident.capture(), root.resolve("one.sealed"))
                .expect(0);
        run(vault, "unseal", root.resolve("one.sealed"), root.resolve("one")).expect(0);
        run(vault, "seal", home.resolve("in"), root.resolve("sealed")).expect(0);
        run(vault, "unseal", root.resolve("sealed"), root.resolve("plain")).expect(0);
        run(vault, "ingest", root.resolve("one.sealed")).expect(0);

        assertThat(Files.readAllBytes(root.resolve("one"))).isEqualTo(capture);
        assertThat(Files.readAllBytes(
                        root.resolve("plain").resolve(incident.capture().getFileName())))
                .isEqualTo(capture);
        assertThat(RemoteFiles.list(root)).containsOnlyKeys("one", "one.sealed", "plain", "sealed");
        assertThat(sql(vault, "SELECT 1 FROM connections")).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hdfs", "s3a"})
    void whatIsNotThereIsNamed(String scheme) throws Exception {
        Path root = newRoot(scheme);
        Path vault = root.resolve("vault");

        assertThat(run(vault, "status").expect(1).err()).contains("there is no vault at " + vault);
        assertThat(run(vault, "ingest", root + "/a.pcap", root + "/b/*.pcap")
                        .expect(1)
                        .err())
                .contains(root + "/a.pcap", "no such file", "no file matches");
    }

    @Test
    void addressesThatCannotWorkAreExplained() {
        Path vault = home.resolve("vault");

        assertThat(run(vault, "status", "--vault", "s3://bucket/v").expect(1).err())
                .contains("use hdfs:// or s3a://");
        assertThat(run(vault, "status", "--vault", "hdfs:///v").expect(1).err()).contains("names no server");
        assertThat(run(vault, "status", "--vault", "s3a://id:hunter2@bucket/v")
                        .expect(1)
                        .err())
                .contains("must not hold credentials")
                .doesNotContain("hunter2");
    }

    @Test
    void hadoopsConfigurationFolderGivesTheDefaultFileSystem() throws Exception {
        Path vault = newRoot("hdfs").resolve("vault");
        run(vault, "init").expect(0);
        Configuration site = new Configuration(false);
        site.set("fs.defaultFS", vault.getFileSystem().toString());
        try (OutputStream out = Files.newOutputStream(home.resolve("core-site.xml"))) {
            site.writeXml(out);
        }
        ProcessBuilder status = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "status")
                .redirectErrorStream(true);
        status.environment().put("HADOOP_CONF_DIR", home.toString());
        status.environment().put("TRACEVAULT_KEYSTORE", home.resolve("keystore").toString());
        status.environment().put("TRACEVAULT_VAULT", "hdfs://" + vault.toUri().getPath());

        Process process = status.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("Vault     " + vault);
        assertThat(process.waitFor()).isZero();
    }

    private Path newRoot(String scheme) throws IOException, InterruptedException {
        if (scheme.equals("hdfs")) {
            return Places.of("hdfs://127.0.0.1:" + hdfs.getNameNodePort() + "/" + home.getFileName());
        }
        S3Server s3 = S3Server.shared();
        s3.settings().forEach(HadoopSettings.get()::set);
        return Places.of(s3.newBucket("bucket-" + UUID.randomUUID()) + "/site");
    }

    private static void upload(Path file, Path target) throws IOException {
        Files.write(target, Files.readAllBytes(file));
    }

    private List<String> sql(Path vault, String query) {
        return run(vault, "sql", "--format", "tsv", query).rows();
    }

    private Outcome run(Path vault, Object... arguments) {
        return Outcome.of(
                vault,
                home.resolve("keystore"),
                new byte[0],
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    }
}
