package dev.tracevault.capture.packet;

import dev.tracevault.model.Source;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the dropped packets that a capture, or a piece of one, reports. pcapng can report the same drops twice, in an
 * interface's running totals and in its packets' options, so the larger of the two counts is used.
 */
public final class DropCounts implements Serializable {
    public static final String NOTE = "packets that were dropped while capturing, as the file reports";

    private static final long serialVersionUID = 1;

    /** The drops reported for one interface. */
    private static final class InterfaceDrops implements Serializable {
        private static final long serialVersionUID = 1;

        long byPacketOptions;
        long byInterface;
        long bySystem;

        void add(long sinceLastPacket, long interfaceTotal, long systemTotal) {
            byPacketOptions = sum(byPacketOptions, sinceLastPacket);
            byInterface = Math.max(byInterface, interfaceTotal);
            bySystem = Math.max(bySystem, systemTotal);
        }

        long lost() {
            return Math.max(byPacketOptions, sum(byInterface, bySystem));
        }
    }

    /** The interfaces of one section, by id. */
    private static final class Section implements Serializable {
        private static final long serialVersionUID = 1;

        final HashMap<Integer, InterfaceDrops> whole = new HashMap<>();
        /** The drops reported by those records that the vault holds already. */
        final HashMap<Integer, InterfaceDrops> stored = new HashMap<>();

        void append(Section later) {
            append(whole, later.whole);
            append(stored, later.stored);
        }

        long newlyLost() {
            return lost(whole) - lost(stored);
        }

        private static void append(Map<Integer, InterfaceDrops> to, Map<Integer, InterfaceDrops> later) {
            later.forEach((id, more) -> of(to, id).add(more.byPacketOptions, more.byInterface, more.bySystem));
        }

        private static long lost(Map<Integer, InterfaceDrops> interfaces) {
            return interfaces.values().stream().mapToLong(InterfaceDrops::lost).reduce(0, DropCounts::sum);
        }
    }

    private final long startOffset;
    // A piece's first and last sections may continue in the pieces beside it. The sections between need only a total.
    private final Section first = new Section();
    private @Nullable Section last;
    private long lostBetween;

    /** Drops that are reported before {@code startOffset} are left out, since an earlier ingest counted them. */
    public DropCounts(long startOffset) {
        this.startOffset = startOffset;
    }

    void add(DropReports.Kind kind, long offset, int interfaceId, long count) {
        if (kind == DropReports.Kind.NEW_SECTION) {
            beginSection();
            return;
        }
        add(of(current().whole, interfaceId), kind, count);
        if (offset < startOffset) {
            add(of(current().stored, interfaceId), kind, count);
        }
    }

    /** Adds the next piece of the same capture. */
    public void append(DropCounts next) {
        current().append(next.first);
        if (next.last != null) {
            beginSection();
            lostBetween = sum(lostBetween, next.lostBetween);
            current().append(next.last);
        }
    }

    public void noteIn(Source source) {
        long lost = sum(sum(first.newlyLost(), lostBetween), last == null ? 0 : last.newlyLost());
        if (lost > 0) {
            source.note(NOTE, lost);
        }
    }

    private Section current() {
        return last == null ? first : last;
    }

    private void beginSection() {
        if (last != null) {
            lostBetween = sum(lostBetween, last.newlyLost());
        }
        last = new Section();
    }

    private static void add(InterfaceDrops reported, DropReports.Kind kind, long count) {
        reported.add(
                kind == DropReports.Kind.SINCE_LAST_PACKET ? count : 0,
                kind == DropReports.Kind.INTERFACE_TOTAL ? count : 0,
                kind == DropReports.Kind.SYSTEM_TOTAL ? count : 0);
    }

    private static InterfaceDrops of(Map<Integer, InterfaceDrops> interfaces, int id) {
        return interfaces.computeIfAbsent(id, unused -> new InterfaceDrops());
    }

    /** Adds without overflow, since a file can claim any count. */
    private static long sum(long one, long other) {
        return one + other < 0 ? Long.MAX_VALUE : one + other;
    }
}
