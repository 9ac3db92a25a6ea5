package dev.tracevault.capture.track;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.tcp.Handshake;
import dev.tracevault.capture.tcp.RoundTrips;
import dev.tracevault.capture.tcp.TcpSender;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Connections;

/** Sets the TCP metrics in a row of {@code connections}. */
final class TcpColumns {
    private TcpColumns() {}

    static void set(RowWriter row, Handshake handshake, TcpSender client, TcpSender server) {
        row.setIfKnown(Connections.HANDSHAKE_RTT_US, handshake.rttMicros());
        row.setIfKnown(Connections.HANDSHAKE_SERVER_US, handshake.serverLegMicros());
        row.setIfKnown(Connections.HANDSHAKE_CLIENT_US, handshake.clientLegMicros());
        setRoundTrips(row, client.roundTrips(), server.roundTrips());
        row.setLong(Connections.SEGMENTS, client.segments() + server.segments());
        row.setLong(Connections.RETRANSMISSIONS, client.retransmissions() + server.retransmissions());
        row.setLong(Connections.CLIENT_RETRANSMISSIONS, client.retransmissions());
        row.setLong(Connections.SERVER_RETRANSMISSIONS, server.retransmissions());
        row.setLong(Connections.OUT_OF_ORDER, client.outOfOrder() + server.outOfOrder());
        row.setLong(Connections.CLIENT_OUT_OF_ORDER, client.outOfOrder());
        row.setLong(Connections.SERVER_OUT_OF_ORDER, server.outOfOrder());
        row.setLong(Connections.SYN_RETRIES, client.synRetries());
        row.setLong(Connections.ZERO_WINDOWS, client.zeroWindows() + server.zeroWindows());
    }

    private static void setRoundTrips(RowWriter row, RoundTrips toServer, RoundTrips toClient) {
        long samples = toServer.samples() + toClient.samples();
        row.setLong(Connections.RTT_SAMPLES, samples);
        if (samples == 0) {
            return;
        }
        row.setLong(Connections.RTT_MIN_US, Math.min(toServer.minMicros(), toClient.minMicros()));
        row.setLong(Connections.RTT_MEAN_US, (toServer.totalMicros() + toClient.totalMicros()) / samples);
        row.setLong(Connections.RTT_MAX_US, Math.max(toServer.maxMicros(), toClient.maxMicros()));
        row.setIfKnown(Connections.RTT_SERVER_US, mean(toServer));
        row.setIfKnown(Connections.RTT_CLIENT_US, mean(toClient));
    }

    private static long mean(RoundTrips trips) {
        return trips.samples() == 0 ? Packet.NONE : trips.totalMicros() / trips.samples();
    }
}
