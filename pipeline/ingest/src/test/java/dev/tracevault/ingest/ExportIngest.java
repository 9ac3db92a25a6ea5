package dev.tracevault.ingest;

import static java.util.stream.Collectors.joining;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.scan.Row;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A vault in a folder, into which flow exports are ingested. */
record ExportIngest(Path folder, int threads, boolean asFlows) {
    InputReport ingest(byte[] bytes) throws IOException {
        return ingest(Files.write(Files.createDirectories(folder).resolve("input"), bytes))
                .get(0);
    }

    List<InputReport> ingest(Path... files) {
        return run(Stream.of(files).map(Path::toString).toList(), new byte[0]);
    }

    InputReport pipe(byte[] bytes) {
        return run(List.of("-"), bytes).get(0);
    }

    /** The columns of each row, joined by spaces, sorted. */
    List<String> select(Column... columns) {
        Vault vault = vault();
        List<String> rows = new ArrayList<>();
        vault.forEachRow(
                vault.snapshot().files(Flows.TABLE),
                List.of(columns),
                row -> rows.add(
                        Stream.of(columns).map(column -> text(row, column)).collect(joining(" "))));
        return rows.stream().sorted().toList();
    }

    private List<InputReport> run(List<String> paths, byte[] standardInput) {
        IngestOptions options = new IngestOptions(
                new DecodingOptions(
                        false, false, new FlowOptions(asFlows, SamplingOverrides.NONE), LocalTimes.UNSTATED),
                null,
                threads);
        return new Ingest(this::vault, options, Progress.NONE)
                .run(paths, new ByteArrayInputStream(standardInput))
                .inputs();
    }

    private Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private static String text(Row row, Column column) {
        if (row.isNull(column)) {
            return "null";
        }
        return column.type() == ColumnType.TEXT ? row.getText(column) : Long.toString(row.getLong(column));
    }
}
