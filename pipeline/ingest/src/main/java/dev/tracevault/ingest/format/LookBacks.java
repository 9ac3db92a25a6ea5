package dev.tracevault.ingest.format;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.logs.LogFormats;
import dev.tracevault.logs.LogHead;
import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.LookBack;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the stored rows that log formats ask for before a log is decoded. See {@link LogFormat#lookBack}. */
public final class LookBacks {
    private LookBacks() {}

    /** Each format gets a new clock, since a clock's answers depend on the lines that it has seen. */
    public static List<LookBack.StoredRow> read(LogFormats formats, Input log, Supplier<LogClock> clocks, Vault vault) {
        List<LookBack.StoredRow> rows = new ArrayList<>();
        try {
            LogHead.of(formats, log.head()).ifPresent(head -> {
                List<Line> lines = head.lines();
                for (LogFormat format : formats.all()) {
                    format.lookBack(lines, head.firstEntry(), clocks.get())
                            .ifPresent(wanted -> read(format, wanted, vault, rows::add));
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    private static void read(LogFormat format, LookBack wanted, Vault vault, Consumer<LookBack.StoredRow> rows) {
        List<DataFile> files = vault.snapshot().files(wanted.table()).stream()
                .filter(file -> file.maxTsMicros() >= wanted.firstMicros() && file.minTsMicros() <= wanted.lastMicros())
                .toList();
        List<Column> columns =
                Stream.concat(Stream.of(Table.TS), wanted.columns().stream()).toList();
        vault.forEachRow(files, columns, row -> {
            long micros = row.getLong(Table.TS);
            if (micros >= wanted.firstMicros() && micros <= wanted.lastMicros()) {
                Map<String, String> values = new HashMap<>();
                wanted.columns().stream()
                        .filter(column -> !row.isNull(column))
                        .forEach(column -> values.put(column.name(), requireNonNull(row.getText(column))));
                rows.accept(new LookBack.StoredRow(format, micros, values));
            }
        });
    }
}
