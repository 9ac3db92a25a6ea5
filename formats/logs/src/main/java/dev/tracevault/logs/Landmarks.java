package dev.tracevault.logs;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Stamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the times at which a host's date changes, each with the one before it, and the last. It keeps no message. */
final class Landmarks implements Consumer<Entry> {
    private final List<Entry> kept = new ArrayList<>();
    private final Map<String, Stamp> latestByHost = new HashMap<>();
    private @Nullable Entry passedYearless;
    private @Nullable Entry passed;

    @Override
    public void accept(Entry entry) {
        Stamp stamp = entry.stamp();
        Stamp latest = latestByHost.put(entry.host(), stamp);
        if (latest != null
                && latest.day() == stamp.day()
                && latest.month() == stamp.month()
                && latest.year() == stamp.year()
                && latest.hasOffset() == stamp.hasOffset()) {
            passed = entry;
            passedYearless = stamp.hasYear() ? passedYearless : entry;
        } else {
            keepPassed();
            keep(entry);
        }
    }

    List<Entry> finish() {
        keepPassed();
        return kept;
    }

    private void keepPassed() {
        Stream.of(passedYearless, passed).filter(Objects::nonNull).distinct().forEach(this::keep);
        passedYearless = null;
        passed = null;
    }

    private void keep(Entry entry) {
        kept.add(new Entry(entry.stamp(), entry.host(), "", "", ""));
    }
}
