package dev.tracevault.cli.vault;

import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Senders;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prints what the collector received from each sender in the last day, what it lost, and the latest offset of the
 * sender's clock.
 */
final class SenderStatus {
    private static final List<Column> COUNTS = Stream.of(SenderCounters.Count.values())
            .map(SenderCounters.Count::column)
            .toList();

    private static final Column OFFSET = Senders.CLOCK_OFFSET_SECONDS;

    private record Offset(long micros, long seconds) {}

    private SenderStatus() {}

    /** If the user lacks the key to the senders' names, all senders are summed in one line. */
    static void print(Console console, Vault vault, Snapshot snapshot) throws IOException {
        long since = Instant.now().minus(Duration.ofDays(1)).toEpochMilli() * 1000;
        List<DataFile> files = snapshot.files(Senders.TABLE).stream()
                .filter(file -> file.maxTsMicros() >= since)
                .toList();
        if (files.isEmpty() || !canRead(vault, OFFSET) || !COUNTS.stream().allMatch(column -> canRead(vault, column))) {

            return;
        }
        List<Column> names = Stream.of(Senders.INPUT, Senders.SENDER)
                .filter(column -> canRead(vault, column))
                .toList();
        List<Column> columns = Stream.of(List.of(Table.TS, OFFSET), names, COUNTS)
                .flatMap(List::stream)
                .toList();
        Map<List<String>, long[]> totals = new TreeMap<>(Comparator.comparing(Object::toString));
        Map<List<String>, Offset> offsets = new HashMap<>();
        vault.forEachRow(files, columns, row -> {
            if (row.getLong(Table.TS) >= since) {
                List<String> key = Stream.of(Senders.INPUT, Senders.SENDER)
                        .map(column -> names.contains(column) ? Objects.toString(row.getText(column), "-") : "(no key)")
                        .toList();
                if (names.contains(Senders.SENDER) && !row.isNull(OFFSET)) {
                    offsets.merge(
                            key,
                            new Offset(row.getLong(Table.TS), row.getLong(OFFSET)),
                            BinaryOperator.maxBy(Comparator.comparingLong(Offset::micros)));
                }
                long[] sums = totals.computeIfAbsent(key, unused -> new long[COUNTS.size()]);
                Arrays.setAll(sums, index -> sums[index] + row.getLong(COUNTS.get(index)));
            }
        });
        console.print("");
        console.print("Collected in the last 24 hours");
        Format.TABLE.write(
                console,
                Stream.of(List.of(Senders.INPUT, Senders.SENDER), COUNTS, List.of(OFFSET))
                        .flatMap(List::stream)
                        .map(column -> new ResultColumn(
                                column.name(), column.type() == ColumnType.TEXT ? ResultType.TEXT : ResultType.INTEGER))
                        .toList(),
                totals.entrySet().stream()
                        .map(entry -> lineOf(entry.getKey(), entry.getValue(), offsets.get(entry.getKey())))
                        .toList(),
                TableStyle.HUMAN);
    }

    private static List<@Nullable Object> lineOf(List<String> sender, long[] counts, @Nullable Offset offset) {
        List<@Nullable Object> line = new ArrayList<>(sender);
        LongStream.of(counts).forEach(line::add);
        line.add(offset == null ? null : offset.seconds());
        return line;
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
