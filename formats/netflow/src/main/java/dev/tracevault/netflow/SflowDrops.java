package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the samples that sFlow agents had no room for. Each sample has the total drops since its data source started.
 */
final class SflowDrops {
    private static final int MAX_DATA_SOURCES = 65_536;

    /** A sample whose number is further back than this is not late: its data source has restarted. */
    private static final int MAX_LATE_SAMPLES = 1024;

    private record Counter(int sampleNumber, long drops) {}

    private final Map<Long, Counter> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final ReportedLoss loss;

    SflowDrops(ReportedLoss loss) {
        this.loss = loss;
    }

    void add(@Nullable IpAddress sender, long dataSource, int sampleNumber, long drops, Source source) {
        Counter before = leastRecentFirst.get(dataSource);
        if (before == null) {
            loss.count(ReportedLoss.Kind.EARLIER_DROPPED_SAMPLES, sender, drops, source);
        } else if (drops == before.drops()) {
            return;
        } else if (drops > before.drops()) {
            loss.count(ReportedLoss.Kind.DROPPED_SAMPLES, sender, drops - before.drops(), source);
        } else if (sampleNumber > 1
                && sampleNumber < before.sampleNumber()
                && sampleNumber > before.sampleNumber() - MAX_LATE_SAMPLES) {
            return;
        } else {
            // The counter was reset or has wrapped.
            loss.count(ReportedLoss.Kind.DROPPED_SAMPLES, sender, drops, source);
        }
        leastRecentFirst.put(dataSource, new Counter(sampleNumber, drops));
        if (leastRecentFirst.size() > MAX_DATA_SOURCES) {
            leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
        }
    }
}
