package dev.tracevault.cli.internal.vault;

import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.cli.internal.output.Format;
import dev.tracevault.cli.internal.output.TableStyle;
import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Table;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.model.internal.tables.Senders;
import dev.tracevault.server.internal.health.Tallies;
import dev.tracevault.vault.internal.DataFile;
import dev.tracevault.vault.internal.Snapshot;
import dev.tracevault.vault.internal.Vault;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What collectors got from each sender in the last day, and what they lost. */
final class SenderStatus {
    private static final List<Column> COUNTS =
            Stream.of(Tallies.Count.values()).map(Tallies.Count::column).toList();

    private SenderStatus() {}

    /** Without the key, each input's senders are shown as one. */
    static void print(Console console, Vault vault, Snapshot snapshot) throws IOException {
        long since = Instant.now().minus(Duration.ofDays(1)).toEpochMilli() * 1000;
        List<DataFile> files = snapshot.files(Senders.TABLE).stream()
                .filter(file -> file.maxTsMicros() >= since)
                .toList();
        if (files.isEmpty()
                || !canRead(vault, Senders.INPUT)
                || !COUNTS.stream().allMatch(column -> canRead(vault, column))) {
            return;
        }
        boolean showsSenders = canRead(vault, Senders.SENDER);
        List<Column> columns = Stream.concat(
                        Stream.of(Table.TS, Senders.INPUT, showsSenders ? Senders.SENDER : Table.SOURCE_ID),
                        COUNTS.stream())
                .toList();
        Map<List<String>, long[]> totals = new TreeMap<>(Comparator.comparing(Object::toString));
        vault.forEachRow(files, columns, row -> {
            if (row.getLong(Table.TS) >= since) {
                String sender = showsSenders ? Objects.toString(row.getText(Senders.SENDER), "-") : "(no key)";
                long[] sums = totals.computeIfAbsent(
                        List.of(String.valueOf(row.getText(Senders.INPUT)), sender), unused -> new long[COUNTS.size()]);
                Arrays.setAll(sums, index -> sums[index] + row.getLong(COUNTS.get(index)));
            }
        });
        console.print("");
        console.print("Collected in the last 24 hours");
        Format.TABLE.write(
                console,
                Stream.concat(Stream.of(Senders.INPUT, Senders.SENDER), COUNTS.stream())
                        .map(Column::name)
                        .toList(),
                totals.entrySet().stream()
                        .map(entry -> Stream.<Object>concat(
                                        entry.getKey().stream(),
                                        LongStream.of(entry.getValue()).boxed())
                                .toList())
                        .toList(),
                TableStyle.HUMAN);
    }

    private static boolean canRead(Vault vault, Column column) {
        try {
            vault.requireKeys(Senders.TABLE, List.of(column));
            return true;
        } catch (TracevaultException noKey) {
            return false;
        }
    }
}
