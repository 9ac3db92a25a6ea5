package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.DAY_MICROS;
import static dev.tracevault.vault.Samples.NEW_YEAR_MICROS;
import static dev.tracevault.vault.Samples.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.write.RowBatch;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
final class ConcurrencyTest {
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @TempDir
    Path home;

    @AfterEach
    void stopThreads() {
        threads.shutdown();
    }

    @ParameterizedTest
    @CsvSource({"64, 3000, 1", "8, 10000, 3", "4, 25000, 40"})
    void everyRowOfEveryThreadArrivesOnceInTheFileOfItsDay(int sinks, int rowsEach, int days) throws Exception {
        Vault vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            atOnce(sinks, sink -> {
                RowWriter writer = transaction.newSink().writer(TABLE);
                Random random = new Random(sink);
                for (long number = (long) sink * rowsEach; number < (sink + 1L) * rowsEach; number++) {
                    Samples.write(writer, NEW_YEAR_MICROS + random.nextLong(days * DAY_MICROS), number);
                }
            });
            assertThat(transaction.commit(threads, others -> false)).isTrue();
        }

        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, (long) sinks * rowsEach));
        for (DataFile file : vault.snapshot().files(TABLE)) {
            Set<Long> daysInFile = new HashSet<>();
            vault.forEachRow(
                    List.of(file), List.of(Table.TS), row -> daysInFile.add(row.getLong(Table.TS) / DAY_MICROS));
            assertThat(daysInFile).containsExactly(file.day().toEpochDay());
        }
    }

    @Test
    void moreThreadsThanOpenFilesDoNotMakeAFileForEachBatch() throws Exception {
        Vault vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            atOnce(64, sink -> {
                RowWriter writer = transaction.newSink().writer(TABLE);
                for (int row = 0; row < 12 * RowBatch.MAX_ROWS; row++) {
                    Samples.write(writer, row % 3 * DAY_MICROS, row);
                }
            });
            assertThat(transaction.commit(threads, others -> false)).isTrue();
        }

        assertThat(vault.snapshot().files(TABLE)).hasSizeLessThan(64);
    }

    @Test
    void aSmallIngestOnManyThreadsMakesOneFileADay() throws Exception {
        Vault vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            atOnce(16, number -> {
                RowSink sink = transaction.newSink();
                Samples.write(sink.writer(TABLE), NEW_YEAR_MICROS + number % 2 * DAY_MICROS, number);
                transaction.flush(sink);
            });
            assertThat(transaction.commit(threads, others -> false)).isTrue();
        }

        assertThat(vault.snapshot().files(TABLE)).extracting(DataFile::rows).containsExactly(8L, 8L);
    }

    @ParameterizedTest
    @CsvSource({"100, 1500, true", "300, 20, false"})
    void moreDaysThanOpenFilesStillMakeOneFileADay(int days, int rowsADay, boolean inOrder) {
        Vault vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            for (int number = 0; number < days * rowsADay; number++) {
                Samples.write(writer, (inOrder ? number / rowsADay : number % days) * DAY_MICROS, number);
            }
            assertThat(transaction.commit(threads, others -> false)).isTrue();
        }

        assertThat(vault.snapshot().files(TABLE)).hasSize(days);
        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, (long) days * rowsADay));
    }

    @Test
    void writersThatRaceToCreateAVaultAllLandWhileReadersSeeWholeCommits() throws Exception {
        atOnce(6, writer -> {
            Vault vault = Samples.vault(home);
            for (long commit = writer * 5L; commit < writer * 5L + 5; commit++) {
                Samples.commit(vault, commit * 100, commit * 100 + 100);
                assertThat(Samples.numbers(vault).length % 100).isZero();
            }
        });

        Vault vault = Samples.vault(home);
        assertThat(vault.snapshot().version()).isEqualTo(30);
        assertThat(Samples.numbers(vault)).isEqualTo(Samples.range(0, 3000));
        assertThat(vault.folder().resolve("_staging")).isEmptyDirectory();
    }

    private void atOnce(int count, IntConsumer work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(count);
        List<Callable<Integer>> tasks = IntStream.range(0, count)
                .<Callable<Integer>>mapToObj(index -> () -> {
                    start.await();
                    work.accept(index);
                    return index;
                })
                .toList();
        for (Future<Integer> task : threads.invokeAll(tasks)) {
            task.get();
        }
    }
}
