package dev.tracevault.capture.track;

import dev.tracevault.capture.tcp.TcpSender;
import dev.tracevault.capture.tcp.TcpSession;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.SecondProfile;
import dev.tracevault.model.tables.Connections;
import org.jspecify.annotations.Nullable;

/**
 * Keeps and writes connections' per-second profiles. Which side is the client can change until a row is written, so a
 * running profile counts each side apart, and is put in the order of {@link Connections#COUNTERS} at the end.
 */
final class ConnectionProfiles {
    // A running profile has these counters for the first side, and then for the second.
    private static final int PACKETS = 0;
    private static final int BYTES = 1;
    private static final int SEGMENTS = 2;
    private static final int RETRANSMISSIONS = 3;
    private static final int OUT_OF_ORDER = 4;
    private static final int SYN_RETRIES = 5;
    private static final int ZERO_WINDOWS = 6;
    private static final int PER_SIDE = 7;

    private final long[] bySide = new long[2 * PER_SIDE];
    private final long[] byRole = new long[Connections.COUNTERS.size()];
    private final SecondProfile.Reader reader = new SecondProfile.Reader();
    private final SecondProfile.Writer stored = new SecondProfile.Writer();

    static RunningProfile newProfile() {
        return new RunningProfile(2 * PER_SIDE);
    }

    void endSecond(RunningProfile profile, long second, Conversation conversation, @Nullable TcpSession tcp) {
        takeTotals(0, conversation.first, tcp == null ? null : tcp.side(true));
        takeTotals(PER_SIDE, conversation.second, tcp == null ? null : tcp.side(false));
        profile.endSecond(second, bySide);
    }

    void write(RunningProfile profile, boolean firstIsClient, RowWriter row) {
        int client = firstIsClient ? 0 : PER_SIDE;
        int server = PER_SIDE - client;
        stored.clear();
        reader.wrap(profile.entries());
        while (reader.next(bySide)) {
            int at = 0;
            byRole[at++] = bySide[client + PACKETS];
            byRole[at++] = bySide[client + BYTES];
            byRole[at++] = bySide[server + PACKETS];
            byRole[at++] = bySide[server + BYTES];
            byRole[at++] = bySide[client + SEGMENTS] + bySide[server + SEGMENTS];
            byRole[at++] = bySide[client + RETRANSMISSIONS] + bySide[server + RETRANSMISSIONS];
            byRole[at++] = bySide[client + RETRANSMISSIONS];
            byRole[at++] = bySide[server + RETRANSMISSIONS];
            byRole[at++] = bySide[client + OUT_OF_ORDER] + bySide[server + OUT_OF_ORDER];
            byRole[at++] = bySide[client + OUT_OF_ORDER];
            byRole[at++] = bySide[server + OUT_OF_ORDER];
            byRole[at++] = bySide[client + SYN_RETRIES];
            byRole[at] = bySide[client + ZERO_WINDOWS] + bySide[server + ZERO_WINDOWS];
            stored.add(reader.second(), byRole);
        }
        stored.writeTo(row, Connections.SECONDS);
    }

    private void takeTotals(int side, Endpoint endpoint, @Nullable TcpSender tcp) {
        bySide[side + PACKETS] = endpoint.packets;
        bySide[side + BYTES] = endpoint.bytes;
        bySide[side + SEGMENTS] = tcp == null ? 0 : tcp.segments();
        bySide[side + RETRANSMISSIONS] = tcp == null ? 0 : tcp.retransmissions();
        bySide[side + OUT_OF_ORDER] = tcp == null ? 0 : tcp.outOfOrder();
        bySide[side + SYN_RETRIES] = tcp == null ? 0 : tcp.synRetries();
        bySide[side + ZERO_WINDOWS] = tcp == null ? 0 : tcp.zeroWindows();
    }
}
