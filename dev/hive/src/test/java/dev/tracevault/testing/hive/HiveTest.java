package dev.tracevault.testing.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.Tracevault;
import dev.tracevault.cli.output.Console;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Recording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HiveTest {
    @TempDir
    static Path folder;

    private static StockSpark spark;

    private String keystore = "keys";
    private String vault;

    @BeforeAll
    static void start() throws Exception {
        spark = new StockSpark(folder.resolve("keys"));
    }

    @AfterAll
    static void stop() throws IOException {
        spark.close();
    }

    @Test
    void sparkReadsEncryptedColumnsAsDaysComeAndGo() throws IOException {
        vault = "days";
        ingest(0, "192.0.2.1");
        Path backup = folder.resolve("backup");
        try (Stream<Path> files = Files.walk(folder.resolve(vault))) {
            for (Path file : files.toList()) {
                Files.copy(file, backup.resolve(folder.resolve(vault).relativize(file)));
            }
        }
        assertThat(register("days")).contains("days.flows: created, 1 partition added, 0 dropped");
        assertThat(spark.sql("select src_ip, dst_port, cast(ts as string), day from days.flows"))
                .isEqualTo("192.0.2.1 53 2026-01-01 00:00:00.000007 2026-01-01");

        succeed("keys", "rotate", "addresses");
        ingest(1, "192.0.2.2");
        assertThat(register("days")).contains("days.flows: kept, 1 partition added, 0 dropped");
        spark.sql("refresh table days.flows");
        assertThat(spark.sql("select day from days.flows where src_ip = '192.0.2.2'"))
                .isEqualTo("2026-01-02");
        succeed("verify");

        Path later = Files.move(folder.resolve(vault), folder.resolve("later"));
        Files.move(backup, folder.resolve(vault));
        succeed("keys", "trust", "--restored");
        assertThat(register("days")).contains("days.flows: kept, 0 partitions added, 1 dropped");
        assertThat(spark.sql("show partitions days.flows")).isEqualTo("day=2026-01-01");

        vault = later.getFileName().toString();
        assertThat(register("days")).contains("days.flows: replaced, 2 partitions added");
        spark.sql("refresh table days.flows");
        assertThat(spark.sql("select src_ip from days.flows order by 1")).isEqualTo("192.0.2.1; 192.0.2.2");
        vault = "days";
        succeed("verify");
    }

    @Test
    void thePrintedStatementsDeclareTheSameTables() throws IOException {
        vault = "it's a; ${vault}";
        ingest(0, "192.0.2.3");
        Path list = Files.writeString(folder.resolve("list.csv"), "Who's there; really?,größe\nme,3\n");
        succeed("ingest", "--table", "list", list.toString());
        for (String statement : succeed("catalog", "--database", "printed").split(";", -1)) {
            assertThat(statement.isBlank() ? "" : spark.sql(statement)).isEmpty();
        }
        assertThat(spark.sql("select src_ip, who_s_there_really, `größe` from printed.flows, printed.list"))
                .isEqualTo("192.0.2.3 me 3");
        assertThat(register("printed").lines()).allMatch(line -> line.endsWith("kept, 0 partitions added, 0 dropped"));
    }

    @Test
    void oneProviderServesVaultsWithKeysInDifferentPlaces() throws Exception {
        vault = "local";
        ingest(0, "192.0.2.4");
        vault = "kms";
        keystore = "none";
        succeed("init", "--master-key", Moto.shared().newMasterKey());
        ingest(0, "192.0.2.5");
        String provider =
                "tracevault:" + folder.resolve("absent") + "," + folder.resolve("local") + "," + folder.resolve("kms");
        for (String name : List.of("local", "kms")) {
            spark.sql("create temporary view `%s` using orc options (path '%s', orc.key.provider '%s')"
                    .formatted(name, folder.resolve(name + "/tables/flows"), provider));
        }
        assertThat(spark.sql("select a.src_ip, b.src_ip from `local` a, kms b")).isEqualTo("192.0.2.4 192.0.2.5");
    }

    @Test
    void aMissingKeyIsAnErrorUnlessMasksAreAskedFor() throws IOException {
        vault = "theirs";
        keystore = "their-keys";
        ingest(0, "192.0.2.6");
        register("strict");
        register("masked", "--mask-missing");
        assertThat(spark.sql("select src_ip, dst_port from masked.flows")).isEqualTo("null 53");
        assertThat(spark.sql("select dst_port from strict.flows")).isEqualTo("53");
        assertThat(spark.sql("select src_ip from strict.flows"))
                .startsWith("FAILED")
                .contains("key 'addresses'");
        assertThat(spark.sql("select count(*) from strict.flows where src_ip = '192.0.2.6'"))
                .startsWith("FAILED");
    }

    @Test
    void hivesOwnReaderFollowsTheTablesProvider() throws IOException {
        vault = "serde";
        ingest(0, "192.0.2.8");
        register("serde");
        spark.sql("set spark.sql.hive.convertMetastoreOrc = false");
        try {
            assertThat(spark.sql("select src_ip from serde.flows")).isEqualTo("192.0.2.8");
        } finally {
            spark.sql("reset spark.sql.hive.convertMetastoreOrc");
        }
    }

    @Test
    void anotherOwnersTableIsLeftAlone() throws IOException {
        vault = "clash";
        ingest(0, "192.0.2.7");
        spark.sql("create database taken");
        spark.sql("create table taken.dns (x int) stored as orc");
        assertThat(run(1, "catalog", "--metastore", spark.metastore, "--database", "taken"))
                .contains("taken.dns is not this vault's");
        assertThat(spark.sql("show tables in taken")).isEqualTo("taken dns false");
    }

    private void ingest(int day, String address) throws IOException {
        Recording recording = new Recording()
                .ip(
                        day * 86_400_000_000L + 7,
                        Frames.ip(address, "198.51.100.1", 17, Frames.udp(4000, 53, new byte[0])));
        succeed("ingest", Files.write(folder.resolve(address), recording.pcap()).toString());
    }

    private String register(String database, String... options) {
        return succeed(Stream.concat(
                        Stream.of("catalog", "--metastore", spark.metastore, "--database", database),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private String succeed(String... arguments) {
        return run(0, arguments);
    }

    private String run(int status, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Map<String, String> environment = Map.of(
                "TRACEVAULT_VAULT", folder.resolve(vault).toString(),
                "TRACEVAULT_KEYSTORE", folder.resolve(keystore).toString());
        int actual = Tracevault.run(
                Console.of(InputStream.nullInputStream(), output, output, Console.Terminal.NONE, environment),
                arguments);
        assertThat(actual).as(output.toString(UTF_8)).isEqualTo(status);
        return output.toString(UTF_8);
    }
}
