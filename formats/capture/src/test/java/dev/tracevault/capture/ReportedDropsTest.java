package dev.tracevault.capture;

import static dev.tracevault.testing.DropBlocks.packet;
import static dev.tracevault.testing.DropBlocks.section;
import static dev.tracevault.testing.DropBlocks.statistics;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.model.Source;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The loss that a pcapng file reports is noted once, and is no damage. */
class ReportedDropsTest {
    @Test
    void statisticsAreRunningTotalsOfEachInterface() {
        assertDropped(40, statistics(0, 5, 1), packet(0, 1, 0), statistics(0, 20, 10), statistics(1, 7, 3));
    }

    @Test
    void countsBesidePacketsAddUpAndStatisticsRepeatThem() {
        assertDropped(7, packet(0, 1, 3), packet(0, 2, 4));
        assertDropped(9, packet(0, 1, 3), packet(0, 2, 4), statistics(0, 8, 1));
        assertDropped(12, packet(0, 1, 3), packet(1, 2, 4), statistics(0, 8, 0));
    }

    @Test
    void eachSectionCountsAfresh() {
        assertDropped(18, statistics(0, 5, 0), section(), statistics(0, 6, 0), section(), packet(0, 1, 7));
    }

    @Test
    void unknownCountsAreNoLossAndHugeOnesDoNotOverflow() {
        assertDropped(0, packet(0, 1, -1), statistics(0, -1, 0));
        assertDropped(Long.MAX_VALUE, statistics(0, Long.MAX_VALUE, 5), statistics(1, 5, 5));
    }

    private static void assertDropped(long expected, byte[]... blocks) {
        byte[] file = join(section(), join((Object[]) blocks));
        for (int splitBytes : List.of(20, 150, 1 << 20)) {
            Source source =
                    new Analysis().threads(2).splitBytes(splitBytes).run(file).source();
            assertThat(source.notes()).isEqualTo(expected == 0 ? Map.of() : Map.of(DropCounts.NOTE, expected));
            assertThat(source.skipped()).isZero();
            assertThat(source.damage()).isNull();
        }
    }
}
