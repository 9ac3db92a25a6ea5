package dev.tracevault.vault;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.BOOLEAN;
import static dev.tracevault.model.ColumnType.DOUBLE;
import static dev.tracevault.model.ColumnType.INTEGER;
import static dev.tracevault.model.ColumnType.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Column;
import dev.tracevault.model.Protection;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A table with a column of every type, and short ways to fill and read it. */
final class Samples {
    static final long DAY_MICROS = 86_400_000_000L;
    static final long NEW_YEAR_MICROS = LocalDate.of(2026, 1, 1).toEpochDay() * DAY_MICROS;

    private static final Table.Builder COLUMNS = new Table.Builder();
    static final Column END_TS = COLUMNS.endTime("");
    static final Column FLAG = COLUMNS.add("flag", BOOLEAN, "");
    static final Column PORT = COLUMNS.add("port", INTEGER, "");
    static final Column NUMBER = COLUMNS.add("number", BIGINT, "");
    static final Column RATIO = COLUMNS.add("ratio", DOUBLE, "");
    static final Column LABEL = COLUMNS.add("label", TEXT, "");
    static final Column ADDRESS = COLUMNS.address("address", "");
    static final Column USER = COLUMNS.add("user_name", TEXT, Protection.IDENTITIES, "");
    static final Table TABLE = COLUMNS.build("samples", TableKind.EVENTS, "");

    private Samples() {}

    static Keystore keystore(Path home) {
        return Keystore.at(home.resolve("config/keystore.json"));
    }

    static Vault vault(Path home) {
        return Vault.openOrCreate(home.resolve("vault"), keystore(home));
    }

    /** Writes a row whose address follows from its number. */
    static void write(RowWriter writer, long tsMicros, long number) {
        writer.begin(tsMicros, 1);
        writer.setLong(NUMBER, number);
        writer.setAddress(ADDRESS, false, 0, 0x0A00_0000L + number);
        writer.end();
    }

    static String addressOf(long number) {
        return "10." + (number >> 16) + "." + (number >> 8 & 0xFF) + "." + (number & 0xFF);
    }

    /** Writes the rows numbered {@code from} up to {@code to}, all on New Year's Day. */
    static void fill(Transaction transaction, long from, long to) {
        RowWriter writer = transaction.newSink().writer(TABLE);
        for (long number = from; number < to; number++) {
            write(writer, NEW_YEAR_MICROS + number, number);
        }
    }

    static void commit(Transaction transaction) {
        assertThat(transaction.commit()).isTrue();
    }

    static void commit(Vault vault, long from, long to) {
        try (Transaction transaction = vault.begin(null)) {
            fill(transaction, from, to);
            commit(transaction);
        }
    }

    static Repair repair(Vault vault) {
        Verification found = vault.verify((done, total) -> {});
        try (Transaction transaction = vault.beginRepair()) {
            Repair repair = Repair.plan(vault, transaction, found, false);
            repair.restoreFiles();
            assertThat(repair.commit()).isTrue();
            return repair;
        }
    }

    /** The numbers of all rows, sorted, having checked that each row decrypts to its own address. */
    static long[] numbers(Vault vault) {
        LongStream.Builder numbers = LongStream.builder();
        vault.forEachRow(vault.snapshot().files(TABLE), List.of(NUMBER, ADDRESS), row -> {
            if (!addressOf(row.getLong(NUMBER)).equals(row.getText(ADDRESS))) {
                throw new AssertionError("row " + row.getLong(NUMBER) + " has the address " + row.getText(ADDRESS));
            }
            numbers.add(row.getLong(NUMBER));
        });
        return numbers.build().sorted().toArray();
    }

    static long[] range(long from, long to) {
        return LongStream.range(from, to).toArray();
    }

    static List<Path> filesUnder(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
