package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.DAY_MICROS;
import static dev.tracevault.vault.Samples.NEW_YEAR_MICROS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.Selector;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.SavedExporters;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.view.QueryScope;
import dev.tracevault.vault.view.Views;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The vault treats a table as its declaration says, whatever the names of the table and its columns. */
class TableDeclarationTest {
    private static final Table.Builder COLUMNS = new Table.Builder();
    private static final Column END = COLUMNS.endTime("");
    private static final Column LEASED = COLUMNS.address("leased", "");
    private static final Table LEASES = COLUMNS.role(ColumnRole.OTHER_HOST, LEASED)
            .defaultIpProtocol(IpProtocol.UDP)
            .build("leases", TableKind.EVENTS, "");

    private Vault vault;

    @BeforeEach
    void createVault(@TempDir Path home) {
        vault = Samples.vault(home);
    }

    @Test
    void filtersAndFileStatisticsFollowANewTablesDeclaration() {
        try (Transaction transaction = vault.begin(null)) {
            RowWriter row = transaction.newSink().writer(LEASES);
            for (String address : List.of("10.0.0.1", "10.0.0.2")) {
                row.begin(NEW_YEAR_MICROS, 1);
                row.setLong(END, NEW_YEAR_MICROS + DAY_MICROS);
                row.setText(LEASED, address);
                row.end();
            }
            Samples.commit(transaction);
        }

        assertThat(onlyFileOf(LEASES).maxEndMicros()).isEqualTo(NEW_YEAR_MICROS + DAY_MICROS);
        assertThat(leased(Field.HOST, "10.0.0.2")).containsExactly("10.0.0.2");
        assertThat(leased(Field.SRC, "10.0.0.2")).isEmpty();
        assertThat(leased(Field.PROTOCOL, "udp")).containsExactly("10.0.0.1", "10.0.0.2");
        assertThat(leased(Field.PROTOCOL, "tcp")).isEmpty();
    }

    @Test
    void aReferenceTablesColumnIsNotAnEndTimeByItsName() {
        Table numbers = ReferenceTables.define("numbers", Map.of("end_ts", ColumnType.BIGINT));
        Table times = ReferenceTables.define("times", Map.of("end_ts", ColumnType.TIMESTAMP));

        for (Table table : List.of(numbers, times)) {
            load(table, NEW_YEAR_MICROS + DAY_MICROS);

            assertThat(onlyFileOf(table).maxEndMicros()).isEqualTo(NEW_YEAR_MICROS);
        }
    }

    @Test
    void savedResultsExpireByTheirEndTimeAndReferenceTablesStay() {
        Table results = ReferenceTables.defineTimed("results", Map.of("end_ts", ColumnType.TIMESTAMP));
        Table assets = ReferenceTables.define("assets", Map.of("bought", ColumnType.TIMESTAMP));
        load(results, NEW_YEAR_MICROS + 1, NEW_YEAR_MICROS + 2 * DAY_MICROS);
        load(assets, NEW_YEAR_MICROS);

        new Expiry(Micros.toInstant(NEW_YEAR_MICROS + DAY_MICROS), Long.MAX_VALUE).run(vault, false);

        assertThat(onlyFileOf(results).rows()).isOne();
        assertThat(onlyFileOf(results).maxEndMicros()).isEqualTo(NEW_YEAR_MICROS + 2 * DAY_MICROS);
        assertThat(onlyFileOf(assets).rows()).isOne();
    }

    @Test
    void internalStateIsNotCountedAndExpiresOnlyAsAWholeFile() {
        try (Transaction transaction = vault.begin(null)) {
            for (Table table : List.of(Flows.TABLE, SavedExporters.TABLE)) {
                RowWriter row = transaction.newSink().writer(table);
                for (long offset : List.of(0L, 10L)) {
                    row.begin(NEW_YEAR_MICROS + offset, 1);
                    row.end();
                }
            }
            Samples.commit(transaction);
            assertThat(transaction.rowsByTable()).isEqualTo(Map.of("flows", 2L));
        }

        new Expiry(Micros.toInstant(NEW_YEAR_MICROS + 5), Long.MAX_VALUE).run(vault, false);
        assertThat(onlyFileOf(Flows.TABLE).rows()).isOne();
        assertThat(onlyFileOf(SavedExporters.TABLE).rows()).isEqualTo(2);

        new Expiry(Micros.toInstant(NEW_YEAR_MICROS + 11), Long.MAX_VALUE).run(vault, false);
        assertThat(vault.snapshot().allFiles()).isEmpty();
    }

    /** Defines a user's table of one column, and adds a row for each value. */
    private void load(Table table, long... values) {
        try (Transaction transaction = vault.begin(null)) {
            transaction.define(table);
            RowWriter row = transaction.newSink().writer(table);
            for (long value : values) {
                row.begin(NEW_YEAR_MICROS, 1);
                row.setLong(ReferenceTables.ownColumns(table).get(0), value);
                row.end();
            }
            Samples.commit(transaction);
        }
    }

    private DataFile onlyFileOf(Table table) {
        List<DataFile> files = vault.snapshot().files(table);
        assertThat(files).hasSize(1);
        return files.get(0);
    }

    private List<String> leased(Field field, String value) {
        Scope scope = new Scope(TimeRange.ALL, List.of(Selector.parse("--", field, List.of(value))));
        List<String> addresses = new ArrayList<>();
        new Views(List.of(LEASES), QueryScope.sharing(scope, 0))
                .find("", "leases")
                .orElseThrow()
                .scan(List.of(LEASED), Filter.ANY)
                .forEachRow(
                        vault,
                        Stripe.allOf(vault.snapshot().files(LEASES)),
                        row -> addresses.add(String.valueOf(row.getText(LEASED))));
        return addresses;
    }
}
