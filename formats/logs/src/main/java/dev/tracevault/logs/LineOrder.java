package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Stamp;
import java.util.HashMap;
import java.util.Map;

/** Notices a log that runs backwards, as {@code journalctl -r} and the exports of log viewers do. */
public final class LineOrder {
    /** A log in order steps back too, when its clock is set or two processes write at once. */
    private static final int STEPS_BACK_PER_STEP_AHEAD = 4;

    private static final int MIN_STEPS_BACK = 3;

    private LineOrder() {}

    /** Judges by the steps between each host's lines of one day, in a log's first bytes. */
    public static boolean isNewestFirst(byte[] head) {
        Map<String, Stamp> previousByHost = new HashMap<>();
        int back = 0;
        int ahead = 0;
        for (Line line : new LineParser().lines(new String(head, UTF_8) + "\n")) {
            Entry entry = line.entry();
            if (entry == null) {
                continue;
            }
            Stamp stamp = entry.stamp();
            Stamp previous = previousByHost.put(entry.host(), stamp);
            if (previous != null && previous.month() == stamp.month() && previous.day() == stamp.day()) {
                back += stamp.microOfDay() < previous.microOfDay() ? 1 : 0;
                ahead += stamp.microOfDay() > previous.microOfDay() ? 1 : 0;
            }
        }
        return back >= MIN_STEPS_BACK && back > STEPS_BACK_PER_STEP_AHEAD * ahead;
    }
}
