package dev.tracevault.vault.scan;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How stored rows become the rows of a scan. */
@SuppressWarnings("ImmutableEnumChecker") // Neither columns nor their lists can be changed.
public enum Shape {
    /** Each as it is. A time range chooses them by {@code ts}. */
    STORED(null, null, List.of()),

    /** Each flow that overlaps the range, cut to it. */
    FLOW_PARTS(Flows.END_TS, Flows.SECONDS, flowCounters()),

    /** Each connection that overlaps the range, cut to it. */
    CONNECTION_PARTS(Connections.END_TS, Connections.SECONDS, Connections.COUNTERS),

    /** Each direction of each flow that overlaps the range, cut to it. Its columns are those of {@code traffic}. */
    TRAFFIC(Flows.END_TS, Flows.SECONDS, flowCounters());

    private final @Nullable Column end;
    private final @Nullable Column profile;

    private final List<Column> counters;

    Shape(@Nullable Column end, @Nullable Column profile, List<Column> counters) {
        this.end = end;
        this.profile = profile;
        this.counters = counters;
    }

    Column end() {
        return requireNonNull(end);
    }

    Column profile() {
        return requireNonNull(profile);
    }

    /** The stored columns that a range takes its share of. Those that a profile has come first, in its order. */
    List<Column> counters() {
        return counters;
    }

    private static List<Column> flowCounters() {
        return Stream.concat(Flows.COUNTERS.stream(), Stream.of(Flows.REVERSE_PACKETS, Flows.REVERSE_BYTES))
                .toList();
    }
}
