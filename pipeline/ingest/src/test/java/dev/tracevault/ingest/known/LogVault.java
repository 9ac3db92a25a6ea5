package dev.tracevault.ingest.known;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.Replace;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.SourceRemoval;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.vault.Vault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A vault in a folder, into which logs and flow exports are ingested. */
final class LogVault {
    final Vault vault;
    String sensor;
    boolean allowOverlap;
    ZoneId zone = ZoneOffset.UTC;
    private final Path folder;

    LogVault(Path folder) {
        this.folder = folder;
        this.vault = Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolveSibling("keystore")));
    }

    Path write(String name, List<String> lines) {
        return write(
                name, lines.stream().map(line -> line + "\n").collect(joining()).getBytes(UTF_8));
    }

    Path write(String name, byte[] content) {
        try {
            return Files.write(folder.resolve(name), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    InputReport ingest(String name, String... lines) {
        return ingest(List.of(write(name, List.of(lines)))).get(0);
    }

    List<InputReport> ingest(List<Path> files) {
        return new Ingest(() -> vault, options(), Progress.NONE)
                .run(files.stream().map(Path::toString).toList(), InputStream.nullInputStream())
                .inputs();
    }

    /** Runs {@code meanwhile} once the ingest has begun. */
    InputReport pipe(byte[] content, Runnable meanwhile) {
        List<Runnable> pending = new ArrayList<>(List.of(meanwhile));
        Progress progress = (done, total) -> {
            if (!pending.isEmpty()) {
                pending.remove(0).run();
            }
        };
        return new Ingest(() -> vault, options(), progress)
                .run(List.of("-"), new ByteArrayInputStream(content))
                .inputs()
                .get(0);
    }

    void replace(Path file) {
        new Replace(() -> vault, options(), false, Progress.NONE, null)
                .ofFiles(List.of(file.toString()), InputStream.nullInputStream());
    }

    void remove(long sourceId) {
        vault.untilCommitted(transaction -> {
            transaction.correction().begin();
            SourceRemoval.find(vault, transaction.base(), Set.of(sourceId)).apply(transaction);
            return true;
        });
    }

    /** The attempts by service and outcome. */
    Map<String, Long> totals() {
        Map<String, Long> totals = new TreeMap<>();
        vault.forEachRow(
                vault.snapshot().files(Auth.TABLE),
                List.of(Auth.SERVICE, Auth.OUTCOME, Auth.ATTEMPTS),
                row -> totals.merge(
                        row.getText(Auth.SERVICE) + " " + row.getText(Auth.OUTCOME),
                        row.getLong(Auth.ATTEMPTS),
                        Long::sum));
        return totals;
    }

    long attempts() {
        return totals().values().stream().mapToLong(Long::longValue).sum();
    }

    /** The columns of each row, joined by spaces, sorted. */
    List<String> select(Table table, Column... columns) {
        List<String> rows = new ArrayList<>();
        vault.forEachRow(
                vault.snapshot().files(table),
                Stream.of(columns).toList(),
                row -> rows.add(row.values().stream().map(String::valueOf).collect(joining(" "))));
        return rows.stream().sorted().toList();
    }

    private IngestOptions options() {
        return new IngestOptions(
                new DecodingOptions(false, false, FlowOptions.DEFAULTS, new LocalTimes(2025, zone)),
                sensor,
                1,
                allowOverlap,
                false,
                KeyRing.empty());
    }
}
