package dev.tracevault.collector;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.model.tables.Senders;
import java.util.Map;
import java.util.Objects;

/** The collector's counters in Prometheus's text format. */
final class Metrics {
    private Metrics() {}

    static String text(
            Map<SenderCounters.Sender, Map<SenderCounters.Count, Long>> totals,
            Map<SenderCounters.Sender, Long> clockOffsets,
            int spooledRolls,
            long lastCommitMillis,
            boolean isDelayed) {
        StringBuilder text = new StringBuilder();
        for (SenderCounters.Count count : SenderCounters.Count.values()) {
            String name = describe(
                    text,
                    count.column().name() + "_total",
                    "counter",
                    count.column().description());
            totals.forEach((sender, counts) -> sample(text, name, sender, counts.getOrDefault(count, 0L)));
        }
        String offsetName = describe(
                text,
                Senders.CLOCK_OFFSET_SECONDS.name(),
                "gauge",
                "How far a sender's times run ahead of their arrival");
        clockOffsets.forEach((sender, seconds) -> sample(text, offsetName, sender, seconds));
        gauge(text, "spooled_rolls", "Rolls in the spool, the current one included", spooledRolls);
        gauge(text, "last_roll_timestamp_seconds", "When a roll was last completed", lastCommitMillis / 1000);
        gauge(text, "delayed", "1 while the spool or the vault cannot be written", isDelayed ? 1 : 0);
        return text.toString();
    }

    private static void sample(StringBuilder text, String name, SenderCounters.Sender sender, long value) {
        text.append(name + "{input=" + quoted(sender.input()) + ",sender="
                + quoted(Objects.toString(sender.address(), "")) + "} " + value + "\n");
    }

    private static void gauge(StringBuilder text, String name, String help, long value) {
        String full = describe(text, name, "gauge", help);
        text.append(full + " " + value + "\n");
    }

    private static String describe(StringBuilder text, String name, String type, String help) {
        String full = "tracevault_" + name;
        text.append("# HELP " + full + " " + help + "\n# TYPE " + full + " " + type + "\n");
        return full;
    }

    private static String quoted(String label) {
        return '"' + label.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
