package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Table;
import dev.tracevault.vault.write.Backlog;
import dev.tracevault.vault.write.RowBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class BacklogTest {
    @Test
    void rowsScatteredOverThousandsOfDaysStayWithinTheBudgetAndAreAllHandedOver() {
        long budgetBytes = 1 << 20;
        Backlog backlog = new Backlog(budgetBytes);
        List<RowBatch> due = new ArrayList<>();
        Random random = new Random(3);
        for (int batches = 0; batches < 10; batches++) {
            RowBatch batch = new RowBatch(Samples.TABLE, RowBatch.MAX_ROWS);
            while (batch.hasRoom()) {
                batch.setLong(Table.TS.index(), random.nextLong(5_000 * Samples.DAY_MICROS));
                batch.endRow();
            }
            due.addAll(backlog.add(batch));
        }

        List<RowBatch> waiting =
                backlog.partitions().stream().map(backlog::remove).toList();
        assertThat(waiting.stream().mapToLong(RowBatch::memoryBytes).sum()).isBetween(budgetBytes / 2, budgetBytes);
        due.addAll(waiting);
        assertThat(due).allMatch(RowBatch::isOneDay);
        assertThat(due.stream().mapToInt(RowBatch::size).sum()).isEqualTo(10 * RowBatch.MAX_ROWS);
    }
}
