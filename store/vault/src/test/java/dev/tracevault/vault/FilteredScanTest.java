package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Column;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A filter's columns are read first and the others only where rows are left, which must keep the two in step. */
final class FilteredScanTest {
    private static final int ROWS = 70_000;

    /** The first and last rows of batches and of row groups, after gaps of several sizes. */
    private static final Set<Integer> RARE = Set.of(0, 2047, 2048, 9000, 16_383, 49_152, 56_001, 65_535, ROWS - 1);

    private static final List<Filter.OfText> TESTS = List.of(
            new Filter.In(Flows.SRC_IP, Set.of("192.0.2.1")),
            new Filter.In(Flows.DST_IP, Set.of("192.0.2.1", "10.0.200.7", "10.1.0.0", "2001:db8::1", "")),
            new Filter.InSubnet(Flows.DST_IP, List.of(Subnet.parse("10.0.160.0/20"), Subnet.parse("10.1.0.9"))),
            new Filter.InSubnet(Flows.SRC_IP, List.of(Subnet.parse("2001:db8::/32"), Subnet.parse("192.0.0.0/2"))));

    @Test
    void aFilteredScanGivesTheRowsAndPositionsOfAWholeOne(@TempDir Path home) {
        Vault vault = Samples.vault(home);
        write(vault);
        Bounds middle =
                new Bounds(Samples.NEW_YEAR_MICROS + 20_000_000_000L, Samples.NEW_YEAR_MICROS + 57_000_000_000L);
        for (Shape shape : List.of(Shape.STORED, Shape.TRAFFIC)) {
            List<Column> columns = shape == Shape.STORED
                    ? List.of(Flows.SRC_IP, Flows.DST_IP, Table.TS, Flows.BYTES, Flows.EXPORTER, Flows.SRC_AS)
                    : List.of(
                            Traffic.SRC_IP, Traffic.DST_IP, Table.TS, Traffic.BYTES, Traffic.EXPORTER, Traffic.SRC_AS);
            for (Bounds range : List.of(Bounds.ALL, middle)) {
                for (Filter.OfText test : TESTS) {
                    Column tested = columns.get(test.column().equals(Flows.SRC_IP) ? 0 : 1);
                    List<String> expected =
                            read(vault, new Scan(shape, columns, range, 0, Filter.ANY, Filter.ANY), row -> {
                                String text = row.getText(tested);
                                return text != null && test.accepts(text);
                            });

                    assertThat(expected).isNotEmpty();
                    assertThat(read(vault, new Scan(shape, columns, range, 0, test, Filter.ANY), row -> true))
                            .isEqualTo(expected);
                    assertThat(read(vault, new Scan(shape, columns, range, 0, Filter.ANY, test), row -> true))
                            .isEqualTo(expected);
                }
            }
        }
    }

    private static void write(Vault vault) {
        Random random = new Random(1);
        try (Transaction transaction = vault.begin(null)) {
            RowWriter row = transaction.newSink().writer(Flows.TABLE);
            for (int number = 0; number < ROWS; number++) {
                long start = Samples.NEW_YEAR_MICROS + number * 1_000_000L;
                row.begin(start, 1);
                row.setLong(Flows.END_TS, start + 5_000_000);
                row.setText(
                        Flows.SRC_IP,
                        RARE.contains(number) ? "192.0.2.1" : number % 30_001 == 5 ? "2001:db8::1" : null);
                row.setText(Flows.DST_IP, Samples.addressOf(number));
                row.setLong(Flows.BYTES, random.nextInt(1_000_000));
                row.setIfKnown(Flows.REVERSE_BYTES, number % 3 == 0 ? random.nextInt(1000) : -1);
                // These end early or begin late, so some row groups have none.
                row.setText(Flows.EXPORTER, number < 20_000 && random.nextBoolean() ? "198.51.100.1" : null);
                row.setIfKnown(Flows.SRC_AS, number > 50_000 ? random.nextInt(9) - 1 : -1);
                row.end();
            }
            Samples.commit(transaction);
        }
    }

    private static List<String> read(Vault vault, Scan scan, Predicate<Row> isKept) {
        List<String> rows = new ArrayList<>();
        for (Stripe stripe : Stripe.allOf(vault.snapshot().files(Flows.TABLE))) {
            try (Batches batches = scan.open(vault, stripe)) {
                while (batches.next()) {
                    for (int index = 0; index < batches.size(); index++) {
                        if (isKept.test(batches.row(index))) {
                            rows.add(batches.position(index) + " "
                                    + batches.row(index).values());
                        }
                    }
                }
            }
        }
        return rows;
    }
}
