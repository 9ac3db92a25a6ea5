package dev.tracevault.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A vault in a folder, with inputs to ingest into it and replace. */
final class ReplaceHarness {
    static final IngestOptions PLAIN = new IngestOptions(DecodingOptions.DEFAULTS, null, 1);
    static final IngestOptions KEEPING =
            new IngestOptions(DecodingOptions.DEFAULTS, null, 1, false, true, KeyRing.empty());
    static final IngestOptions PLUS_TWO = PLAIN.withTimes(null, ZoneOffset.ofHours(2));

    final Vault vault;
    private final Path folder;

    ReplaceHarness(Path folder) {
        this.folder = folder;
        this.vault = Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    /** A failed login in each of these minutes after 10:00 on 9 March. */
    static byte[] log(int fromMinute, int toMinute) {
        return IntStream.range(fromMinute, toMinute)
                .mapToObj(minute ->
                        "Mar  9 %02d:%02d:00 gate sshd[%d]: Failed password for u%d from 192.0.2.%d port 22 ssh2\n"
                                .formatted(10 + minute / 60, minute % 60, 100 + minute, minute, minute % 200))
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    /** One UDP conversation, with a packet each second. */
    static Recording traffic(int port, int packets) {
        Recording recording = new Recording();
        for (int index = 0; index < packets; index++) {
            recording.ip(
                    index * 1_000_000L,
                    Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(port, 9, Frames.i32(index))));
        }
        return recording;
    }

    String write(String name, byte[] bytes) throws IOException {
        return Files.write(folder.resolve(name), bytes).toString();
    }

    IngestSummary ingest(IngestOptions options, String... paths) {
        return new Ingest(() -> vault, options, Progress.NONE).run(List.of(paths), InputStream.nullInputStream());
    }

    IngestSummary replace(IngestOptions options, String... paths) {
        return replacing(options, false).ofFiles(List.of(paths), InputStream.nullInputStream());
    }

    Replace replacing(IngestOptions options, boolean resetsOptions) {
        return new Replace(() -> vault, options, resetsOptions, Progress.NONE, null);
    }

    /** The rows as sorted text, with all columns if none is given. */
    List<String> rows(Table table, Column... columns) {
        List<String> rows = new ArrayList<>();
        vault.forEachRow(
                vault.snapshot().files(table),
                columns.length == 0 ? table.columns() : List.of(columns),
                row -> rows.add(row.values().stream().map(String::valueOf).collect(Collectors.joining(" "))));
        return rows.stream().sorted().toList();
    }

    long sum(Table table, Column column) {
        return rows(table, column).stream().mapToLong(Long::parseLong).sum();
    }
}
