package dev.tracevault.collector.health;

import dev.tracevault.model.Column;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Senders;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What each sender sent and what was lost, since the collector started. Thread-safe. */
public final class SenderCounters {
    /** Any further senders are counted together, without an address. */
    private static final int MAX_SENDERS = 4096;

    /** A column of {@code senders}. */
    public enum Count {
        RECEIVED,
        SEQUENCE_GAPS,
        MISSING_TEMPLATES,
        KERNEL_DROPS,
        QUEUE_DROPS,
        REFUSED,
        SAMPLE_DROPS,
        SET_ASIDE;

        public Column column() {
            return Senders.TABLE.column(name().toLowerCase(Locale.ROOT)).orElseThrow();
        }
    }

    public record Sender(String input, @Nullable IpAddress address) {}

    private final Map<Sender, Map<Count, LongAdder>> counts = new ConcurrentHashMap<>();
    private volatile Map<Sender, Long> clockOffsets = Map.of();

    public void add(String input, @Nullable IpAddress address, Count count, long amount) {
        if (amount > 0) {
            Sender sender = new Sender(input, address);
            Map<Count, LongAdder> known = counts.get(sender);
            if (known == null) {
                known = counts.computeIfAbsent(
                        counts.size() < MAX_SENDERS ? sender : new Sender(input, null),
                        unused -> new ConcurrentHashMap<>());
            }
            known.computeIfAbsent(count, unused -> new LongAdder()).add(amount);
        }
    }

    public Map<Sender, Map<Count, Long>> totals() {
        Map<Sender, Map<Count, Long>> totals = new HashMap<>();
        counts.forEach((sender, own) ->
                own.forEach((count, sum) -> totals.computeIfAbsent(sender, unused -> new EnumMap<>(Count.class))
                        .put(count, sum.sum())));
        return totals;
    }

    /** How many seconds each sender's times run ahead of their arrival, as of the last roll. */
    public Map<Sender, Long> clockOffsets() {
        return clockOffsets;
    }

    public void setClockOffsets(Map<Sender, Long> seconds) {
        clockOffsets = seconds;
    }

    /** Writes a row for each sender whose totals have grown, or whose offset has changed. */
    public static void writeChanges(
            Map<Sender, Map<Count, Long>> before,
            Map<Sender, Map<Count, Long>> now,
            Map<Sender, Long> offsetsBefore,
            Map<Sender, Long> offsets,
            Supplier<RowWriter> begunRows) {
        // A sender may have an offset but no counts, if an earlier run counted the records that a crash left in the
        // spool.
        Map<Sender, Map<Count, Long>> senders = new HashMap<>(now);
        offsets.keySet().forEach(sender -> senders.putIfAbsent(sender, Map.of()));
        senders.forEach((sender, totals) -> {
            Map<Count, Long> earlier = before.getOrDefault(sender, Map.of());
            Long offset = offsets.get(sender);
            if (!totals.equals(earlier) || (offset != null && !offset.equals(offsetsBefore.get(sender)))) {
                RowWriter row = begunRows.get();
                row.setText(Senders.INPUT, sender.input());
                row.setText(
                        Senders.SENDER,
                        sender.address() == null ? null : sender.address().toString());
                for (Count count : Count.values()) {
                    row.setLong(count.column(), totals.getOrDefault(count, 0L) - earlier.getOrDefault(count, 0L));
                }
                if (offset != null) {
                    row.setLong(Senders.CLOCK_OFFSET_SECONDS, offset);
                }
                row.end();
            }
        });
    }
}
