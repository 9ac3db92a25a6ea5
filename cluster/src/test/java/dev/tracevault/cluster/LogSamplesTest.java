package dev.tracevault.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cluster.spark.SparkSessions;
import dev.tracevault.cluster.spark.SparkTasks;
import dev.tracevault.collector.Collector;
import dev.tracevault.collector.CollectorSettings;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.query.VaultReader;
import dev.tracevault.testing.LogSamples;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of the {@link LogSamples} gives the same rows, however it is read. No two of them may hold the same event. */
class LogSamplesTest {
    private static final IngestOptions OPTIONS =
            new IngestOptions(DecodingOptions.DEFAULTS, null, 2).withTimes(2025, ZoneOffset.UTC);

    @TempDir
    static Path folder;

    private static Path samples;
    private static IngestSummary summary;
    private static List<String> fromFiles;

    @BeforeAll
    static void ingestTheFiles() throws IOException {
        samples = write("samples", UnaryOperator.identity());
        summary = ingest("files", samples, null);
        fromFiles = rows("files");
    }

    @Test
    void everySampleGivesRows() throws IOException {
        assertThat(summary.inputs()).hasSameSizeAs(LogSamples.all().keySet()).allSatisfy(input -> assertThat(fromFiles)
                .as(input.toString())
                .anyMatch(row -> row.startsWith(Path.of(input.name()).getFileName() + " ")));
    }

    @Test
    void onSpark() throws IOException {
        SparkSession.getDefaultSession().foreach(earlier -> {
            earlier.stop();
            return null;
        });
        SparkSession spark = SparkSessions.start("local[2]");
        try (Tasks tasks = new SparkTasks.OnSpark().on(null)) {
            assertThat(ingest("spark", samples, tasks).anyProblem()).isEqualTo(summary.anyProblem());
        } finally {
            spark.stop();
        }

        assertThat(rows("spark")).containsExactlyElementsOf(fromFiles);
    }

    @Test
    void throughTheCollector() throws Exception {
        Path documents = Files.createDirectory(folder.resolve("documents"));
        List<Path> followed = new ArrayList<>();
        for (String name : LogSamples.all().keySet()) {
            if (name.endsWith(".log")) {
                // Each has a folder of its own, so that none is taken for another's rotated file.
                followed.add(Files.copy(
                        samples.resolve(name),
                        Files.createDirectory(folder.resolve(name)).resolve(name)));
            } else {
                Files.copy(samples.resolve(name), documents.resolve(name));
            }
        }
        CollectorSettings settings = new CollectorSettings(
                List.of(),
                List.of(),
                null,
                null,
                List.of(),
                null,
                List.of(documents),
                followed,
                List.of(),
                Duration.ofDays(1),
                folder.resolve("spool"),
                OPTIONS);

        try (Collector collector = new Collector(vault("collector"), settings, List.of(), message -> {})) {
            collector.start();
        }

        assertThat(rows("collector")).containsExactlyElementsOf(fromFiles);
    }

    @Test
    void withCrlfAByteOrderMarkAndBlankLines() throws IOException {
        Path edited = write("edited", text -> "\uFEFF" + text.replaceAll("\r?\n", "\r\n\r\n"));

        assertThat(ingest("windows", edited, null).anyProblem()).isEqualTo(summary.anyProblem());
        assertThat(rows("windows")).containsExactlyElementsOf(fromFiles);
    }

    private static Path write(String name, UnaryOperator<String> edit) throws IOException {
        Path files = Files.createDirectory(folder.resolve(name));
        for (Map.Entry<String, String> sample : LogSamples.all().entrySet()) {
            Files.writeString(files.resolve(sample.getKey()), edit.apply(sample.getValue()));
        }
        return files;
    }

    private static IngestSummary ingest(String vault, Path files, Tasks cluster) {
        return new Ingest(() -> vault(vault), OPTIONS, Progress.NONE, cluster)
                .run(List.of(files.toString()), InputStream.nullInputStream());
    }

    /** Every event, after the names of its sample and its table. */
    private static List<String> rows(String vault) throws IOException {
        Stream.Builder<String> all = Stream.builder();
        try (VaultReader reader = VaultReader.open(folder.resolve(vault).toString(), folder.resolve("keystore"))) {
            for (Table table : Tables.ALL.stream()
                    .filter(table -> table.kind() == TableKind.EVENTS)
                    .toList()) {
                try (VaultReader.Rows rows = reader.query("SELECT parse_filename(s.name), '" + table.name()
                        + "', e.* EXCLUDE (source_id) FROM " + table.name() + " e JOIN sources s USING (source_id)")) {
                    while (rows.next()) {
                        all.add(String.join(
                                " ",
                                IntStream.range(0, rows.columnNames().size())
                                        .mapToObj(column -> String.valueOf(rows.value(column)))
                                        .toList()));
                    }
                }
            }
        }
        return all.build().sorted().toList();
    }

    private static Vault vault(String name) {
        return Vault.openOrCreate(folder.resolve(name), Keystore.at(folder.resolve("keystore")));
    }
}
