package dev.tracevault.capture.track;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.SecondProfile;

/** The per-second profile of a row that is still growing, made from the row's running totals. */
final class RunningProfile {
    private final SecondProfile.Writer entries = new SecondProfile.Writer();
    private final long[] previousTotals;

    RunningProfile(int counters) {
        previousTotals = new long[counters];
    }

    static long secondOf(Packet packet) {
        return packet.timeMicros / 1_000_000;
    }

    /** Records, for that second, how much the totals have grown since the last call. It overwrites {@code totals}. */
    void endSecond(long second, long[] totals) {
        for (int counter = 0; counter < previousTotals.length; counter++) {
            totals[counter] -= previousTotals[counter];
            previousTotals[counter] += totals[counter];
        }
        entries.add(second, totals);
    }

    SecondProfile.Writer entries() {
        return entries;
    }
}
