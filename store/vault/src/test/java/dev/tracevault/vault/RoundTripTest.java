package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.ADDRESS;
import static dev.tracevault.vault.Samples.DAY_MICROS;
import static dev.tracevault.vault.Samples.END_TS;
import static dev.tracevault.vault.Samples.FLAG;
import static dev.tracevault.vault.Samples.LABEL;
import static dev.tracevault.vault.Samples.NEW_YEAR_MICROS;
import static dev.tracevault.vault.Samples.NUMBER;
import static dev.tracevault.vault.Samples.PORT;
import static dev.tracevault.vault.Samples.RATIO;
import static dev.tracevault.vault.Samples.TABLE;
import static dev.tracevault.vault.Samples.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.RowBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RoundTripTest {
    @TempDir
    Path home;

    private Vault vault;

    @BeforeEach
    void createVault() {
        vault = Samples.vault(home);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1024, 1", "5000, 1", "5000, 3"})
    void everyTypeAndNullComesBackAsWritten(int rows, int days) {
        CollectedRows expected = new CollectedRows();
        writeRandomRows(expected.newSink().writer(TABLE), rows, days);
        try (Transaction transaction = vault.begin(null)) {
            writeRandomRows(transaction.newSink().writer(TABLE), rows, days);
            Samples.commit(transaction);
        }

        List<DataFile> files = vault.snapshot().files(TABLE);
        assertThat(files).hasSize(days);
        assertThat(files.stream().flatMap(file -> readAll(file).stream()).sorted(Comparator.comparing(row ->
                        (Long) row.get("ts"))))
                .containsExactlyElementsOf(expected.of(TABLE));
    }

    @Test
    void batchesOfOneValueOrOfNullsMayAlternateWithVariedOnes() {
        CollectedRows expected = new CollectedRows();
        try (Transaction transaction = vault.begin(null)) {
            for (RowSink sink : List.of(expected.newSink(), transaction.newSink())) {
                RowWriter writer = sink.writer(TABLE);
                for (int row = 0; row < 8 * RowBatch.MAX_ROWS; row++) {
                    // In turn: one value; one value but for the last row; NULLs; NULLs but for the last row.
                    int batch = row / RowBatch.MAX_ROWS;
                    boolean odd = batch % 2 == 1 && (row + 1) % RowBatch.MAX_ROWS == 0;
                    writer.begin(Samples.NEW_YEAR_MICROS + row, 1);
                    if (batch % 4 < 2 || odd) {
                        writer.setLong(Samples.NUMBER, odd ? row : batch);
                        writer.setAddress(Samples.ADDRESS, false, 0, odd ? row : batch);
                    }
                    writer.end();
                }
            }
            Samples.commit(transaction);
        }

        assertThat(readAll(vault.snapshot().files(TABLE).get(0))).containsExactlyElementsOf(expected.of(TABLE));
    }

    @Test
    void timesAreExactFromTheFirstMicrosecondToTheLast() {
        List<Long> times = List.of(0L, 1L, 999_999L, DAY_MICROS - 1, DAY_MICROS, RowWriter.MAX_MICROS);
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            times.forEach(time -> Samples.write(writer, time, 0));
            assertThatThrownBy(() -> writer.begin(-1, 1)).isInstanceOf(IllegalArgumentException.class);
            Samples.commit(transaction);
        }

        List<DataFile> files = vault.snapshot().files(TABLE);
        List<Long> read = new ArrayList<>();
        vault.forEachRow(files, List.of(Table.TS), row -> read.add(row.getLong(Table.TS)));
        assertThat(read).isEqualTo(times);
        assertThat(files)
                .extracting(file -> Path.of(file.path()).getParent().toString())
                .containsExactly(
                        "tables/samples/day=1970-01-01",
                        "tables/samples/day=1970-01-02",
                        "tables/samples/day=9999-12-31");
    }

    @Test
    void theLogDescribesEachFile() throws IOException {
        try (Transaction transaction = vault.begin("büro")) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            Samples.write(writer, NEW_YEAR_MICROS + 9, 0);
            writer.begin(NEW_YEAR_MICROS + 5, 1);
            writer.setLong(END_TS, NEW_YEAR_MICROS + 2 * DAY_MICROS);
            writer.end();
            Samples.commit(transaction);
        }

        DataFile file = Samples.vault(home).snapshot().files(TABLE).get(0);
        assertThat(file.day()).isEqualTo("2026-01-01");
        assertThat(file.rows()).isEqualTo(2);
        assertThat(file.bytes()).isEqualTo(Files.size(vault.folder().resolve(file.path())));
        assertThat(file.minTsMicros()).isEqualTo(NEW_YEAR_MICROS + 5);
        assertThat(file.maxTsMicros()).isEqualTo(NEW_YEAR_MICROS + 9);
        assertThat(file.maxEndMicros()).isEqualTo(NEW_YEAR_MICROS + 2 * DAY_MICROS);
        assertThat(readAll(file)).extracting(row -> row.get("sensor")).containsExactly("büro", "büro");
    }

    @Test
    void columnsAreMatchedByNameAndOnesTheFileLacksAreNull() {
        Samples.commit(vault, 7, 8);
        Table.Builder later = new Table.Builder();
        Column added = later.address("added", "");
        Column address = later.address("address", "");
        Column number = later.add("number", ColumnType.BIGINT, "");

        List<String> rows = new ArrayList<>();
        vault.forEachRow(
                vault.snapshot().files(later.build("samples", TableKind.EVENTS, "")),
                List.of(number, added, address),
                row -> rows.add(row.getLong(number) + " " + row.getText(added) + " " + row.getText(address)));
        assertThat(rows).containsExactly("7 null 10.0.0.7");
    }

    @Test
    void manyRowsFillSeveralFilesAndAreReadEvenWithNoColumns() {
        Samples.commit(vault, 0, 600_000);

        List<DataFile> files = vault.snapshot().files(TABLE);
        AtomicLong rows = new AtomicLong();
        vault.forEachRow(files, List.of(), row -> rows.incrementAndGet());
        assertThat(files).extracting(DataFile::rows).containsExactly(524_288L, 75_712L);
        assertThat(rows).hasValue(600_000);
        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, 600_000));
    }

    @Test
    void longTextIsKeptWhole() {
        List<String> texts = Stream.of("a", "b", "c", "d")
                .map(letter -> letter.repeat(700_000))
                .toList();
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            for (String text : texts) {
                writer.begin(NEW_YEAR_MICROS, 1);
                writer.setText(USER, text);
                writer.end();
            }
            Samples.commit(transaction);
        }

        List<String> read = new ArrayList<>();
        vault.forEachRow(vault.snapshot().files(TABLE), List.of(USER), row -> read.add(row.getText(USER)));
        assertThat(read).isEqualTo(texts);
    }

    private static void writeRandomRows(RowWriter writer, int rows, int days) {
        Random random = new Random(42);
        List<Runnable> setters = List.of(
                () -> writer.setLong(END_TS, random.nextLong(RowWriter.MAX_MICROS)),
                () -> writer.setBoolean(FLAG, random.nextBoolean()),
                () -> writer.setLong(PORT, random.nextInt()),
                () -> writer.setLong(NUMBER, random.nextLong()),
                () -> writer.setDouble(RATIO, random.nextGaussian()),
                () -> writer.setText(LABEL, "é\0☃".repeat(random.nextInt(3))),
                () -> writer.setAddress(ADDRESS, random.nextBoolean(), random.nextLong(), random.nextLong()),
                () -> writer.setText(USER, "x".repeat(random.nextInt(50))));
        for (int row = 0; row < rows; row++) {
            writer.begin(NEW_YEAR_MICROS + random.nextInt(days) * DAY_MICROS + row * 1_001L, random.nextLong());
            setters.stream().filter(setter -> random.nextInt(4) > 0).forEach(Runnable::run);
            writer.end();
        }
    }

    private List<Map<String, Object>> readAll(DataFile file) {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (Batches batch =
                Scan.of(TABLE.columns()).open(vault, Stripe.allOf(List.of(file)).get(0))) {
            while (batch.next()) {
                for (int index = 0; index < batch.size(); index++) {
                    Map<String, Object> row = new TreeMap<>();
                    for (Column column : TABLE.columns()) {
                        ColumnVector vector = batch.vector(column.index());
                        int at = vector.isRepeating ? 0 : index;
                        if (vector.noNulls || !vector.isNull[at]) {
                            row.put(column.name(), value(column, vector, at));
                        }
                    }
                    rows.add(row);
                }
            }
        }
        return rows;
    }

    private static Object value(Column column, ColumnVector vector, int at) {
        return switch (column.type()) {
            case BOOLEAN -> ((LongColumnVector) vector).vector[at] == 1;
            case INTEGER, BIGINT -> ((LongColumnVector) vector).vector[at];
            case DOUBLE -> ((DoubleColumnVector) vector).vector[at];
            case TEXT -> ((BytesColumnVector) vector).toString(at);
            case TIMESTAMP -> {
                Instant time =
                        ((TimestampColumnVector) vector).asScratchTimestamp(at).toInstant();
                yield time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
            }
        };
    }
}
