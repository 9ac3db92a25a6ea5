package dev.tracevault.vault.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverlapScreenTest {
    private final OverlapScreen screen = new OverlapScreen();

    @ParameterizedTest
    @CsvSource({
        // How many rows lie between the two, the second's delay in seconds, its exporter, its direction, and the alarm
        "0, 0, 192.0.2.1, , false",
        "0, 0, 192.0.2.2, , true",
        "0, 0, 192.0.2.1, egress, true",
        "0, 0, 192.0.2.1, unknown, true",
        "0, 0, , , true",
        "600000, 0, 192.0.2.1, , false",
        "600000, 0, 192.0.2.2, , true",
        "4000000, 0, 192.0.2.2, , true",
        "4000000, 5000000, 192.0.2.2, , false"
    })
    void aConversationThatTwoObserversSawAtOnceRaisesTheAlarm(
            int between, long delay, String exporter, String direction, boolean isAlarmed) {
        RowBatch batch = new RowBatch(Flows.TABLE, RowBatch.MAX_ROWS);
        add(batch, 0, 1, 2, "192.0.2.1", null);
        for (int row = 1; row <= between; row++) {
            add(batch, row, 1000 + row, 2, row % 2 == 0 ? "192.0.2.1" : "192.0.2.3", null);
        }
        add(batch, delay, 2, 1, exporter, direction);
        screen.add(batch);

        assertThat(screen.finish()).isEqualTo(isAlarmed);
    }

    @ParameterizedTest
    @CsvSource({"500000, true", "700000, false"})
    void anObserverThatJoinsOneThatWasLongAloneRaisesTheAlarmIfTheyOverlap(int second, boolean isAlarmed) {
        RowBatch batch = new RowBatch(Flows.TABLE, RowBatch.MAX_ROWS);
        for (int row = 0; row < 600 * RowBatch.MAX_ROWS; row++) {
            add(batch, row, 1000 + row, 2, "192.0.2.1", null);
        }
        add(batch, second, 501_000, 2, "192.0.2.2", null);
        screen.add(batch);

        assertThat(screen.finish()).isEqualTo(isAlarmed);
    }

    @ParameterizedTest
    @CsvSource({"zeek, zeek, false", "zeek, suricata, true", "zeek, , true"})
    void aSensorsLogsRaiseTheAlarmOnlyBesideAnotherObserver(String first, String second, boolean isAlarmed) {
        for (String logger : new String[] {first, second}) {
            RowBatch batch = new RowBatch(Flows.TABLE, RowBatch.MAX_ROWS);
            if (logger != null) {
                batch.setText(Flows.LOGGED_BY.index(), logger.getBytes(UTF_8), 0, logger.length());
            }
            add(batch, 0, 1, 2, null, null);
            screen.add(batch);
        }

        assertThat(screen.finish()).isEqualTo(isAlarmed);
    }

    private void add(RowBatch batch, long second, int src, int dst, String exporter, String direction) {
        if (!batch.hasRoom()) {
            screen.add(batch);
            batch.clear();
        }
        batch.setLong(Table.TS.index(), second * 1_000_000);
        batch.setAddress(Flows.SRC_IP.index(), false, 0, src);
        batch.setAddress(Flows.DST_IP.index(), false, 0, dst);
        if (exporter != null) {
            batch.setText(Flows.EXPORTER.index(), exporter.getBytes(UTF_8), 0, exporter.length());
        }
        if (direction != null) {
            batch.setText(Flows.DIRECTION.index(), direction.getBytes(UTF_8), 0, direction.length());
        }
        batch.endRow();
    }
}
