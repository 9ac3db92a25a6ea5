package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.BOOLEAN;
import static dev.tracevault.model.ColumnType.INTEGER;
import static dev.tracevault.model.ColumnType.TEXT;
import static dev.tracevault.model.Protection.ADDRESSES;
import static dev.tracevault.model.Protection.CONTENT;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import java.util.List;

/** The columns of {@code connections}. */
public final class Connections {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column CONNECTION_ID =
            COLUMNS.add("connection_id", BIGINT, "Names the connection in every table");
    public static final Column END_TS = COLUMNS.endTime("Time of the last packet");
    public static final Column CLIENT_IP = COLUMNS.address("client_ip", "The side that opened it");
    public static final Column SERVER_IP = COLUMNS.address("server_ip", "The side that was called");
    public static final Column CLIENT_PORT = COLUMNS.add("client_port", INTEGER, "Client's port, if it has one");
    public static final Column SERVER_PORT = COLUMNS.add("server_port", INTEGER, "Server's port, if it has one");
    public static final Column PROTOCOL = COLUMNS.add("protocol", INTEGER, "IP protocol number: 6 is TCP, 17 UDP");
    public static final Column CLIENT_PACKETS = COLUMNS.add("client_packets", BIGINT, "IP packets the client sent");
    public static final Column CLIENT_BYTES = COLUMNS.add("client_bytes", BIGINT, "IP bytes the client sent");
    public static final Column SERVER_PACKETS = COLUMNS.add("server_packets", BIGINT, "IP packets the server sent");
    public static final Column SERVER_BYTES = COLUMNS.add("server_bytes", BIGINT, "IP bytes the server sent");
    public static final Column STATE =
            COLUMNS.add("state", TEXT, "unanswered, refused, established, closed, reset or joined mid-stream");
    public static final Column SERVICE = COLUMNS.add("service", TEXT, "http, dns or tls, told from the content");
    public static final Column SERVER_NAME =
            COLUMNS.add("server_name", TEXT, CONTENT, "The TLS server name or HTTP host first asked for");
    public static final Column COMMUNITY_ID =
            COLUMNS.add("community_id", TEXT, ADDRESSES, "Community ID v1, as Zeek and Suricata log it");
    public static final Column HANDSHAKE_RTT_US =
            COLUMNS.add("handshake_rtt_us", BIGINT, "From the last SYN to the ACK that ends the handshake");
    public static final Column HANDSHAKE_SERVER_US =
            COLUMNS.add("handshake_server_us", BIGINT, "The handshake's server leg: SYN to SYN-ACK");
    public static final Column HANDSHAKE_CLIENT_US =
            COLUMNS.add("handshake_client_us", BIGINT, "The handshake's client leg: SYN-ACK to ACK");
    public static final Column RTT_SAMPLES =
            COLUMNS.add("rtt_samples", BIGINT, "How many data segments were timed to their acknowledgement");
    public static final Column RTT_MIN_US = COLUMNS.add("rtt_min_us", BIGINT, "The shortest of those times");
    public static final Column RTT_MEAN_US = COLUMNS.add("rtt_mean_us", BIGINT, "Their mean, over both directions");
    public static final Column RTT_MAX_US = COLUMNS.add("rtt_max_us", BIGINT, "The longest");
    public static final Column RTT_SERVER_US =
            COLUMNS.add("rtt_server_us", BIGINT, "Their mean from the capture point to the server and back");
    public static final Column RTT_CLIENT_US =
            COLUMNS.add("rtt_client_us", BIGINT, "Their mean from the capture point to the client and back");
    public static final Column SEGMENTS = COLUMNS.add("segments", BIGINT, "TCP segments with data, SYN or FIN");
    public static final Column RETRANSMISSIONS =
            COLUMNS.add("retransmissions", BIGINT, "Segments that repeat a sequence number");
    public static final Column CLIENT_RETRANSMISSIONS =
            COLUMNS.add("client_retransmissions", BIGINT, "Those that the client sent");
    public static final Column SERVER_RETRANSMISSIONS =
            COLUMNS.add("server_retransmissions", BIGINT, "Those that the server sent");
    public static final Column OUT_OF_ORDER =
            COLUMNS.add("out_of_order", BIGINT, "Segments that repeat nothing but come after a later one");
    public static final Column CLIENT_OUT_OF_ORDER =
            COLUMNS.add("client_out_of_order", BIGINT, "Those that the client sent");
    public static final Column SERVER_OUT_OF_ORDER =
            COLUMNS.add("server_out_of_order", BIGINT, "Those that the server sent");
    public static final Column SYN_RETRIES =
            COLUMNS.add("syn_retries", BIGINT, "The client's SYNs after its first; they are retransmissions too");
    public static final Column ZERO_WINDOWS =
            COLUMNS.add("zero_windows", BIGINT, "Segments that announce a full receive buffer");
    public static final Column EVICTED =
            COLUMNS.add("evicted", BOOLEAN, "Written early to save memory; it may go on in another row");

    /** What a time range takes its share of. {@link #SECONDS} has them in this order, so new ones go last. */
    public static final List<Column> COUNTERS = List.of(
            CLIENT_PACKETS,
            CLIENT_BYTES,
            SERVER_PACKETS,
            SERVER_BYTES,
            SEGMENTS,
            RETRANSMISSIONS,
            CLIENT_RETRANSMISSIONS,
            SERVER_RETRANSMISSIONS,
            OUT_OF_ORDER,
            CLIENT_OUT_OF_ORDER,
            SERVER_OUT_OF_ORDER,
            SYN_RETRIES,
            ZERO_WINDOWS);

    public static final Column SECONDS = COLUMNS.addInternal("_seconds", COUNTERS, "The counters for each second, if a captured connection spans several");

    public static final Table TABLE = COLUMNS.role(ColumnRole.SOURCE_ADDRESS, CLIENT_IP).role(ColumnRole.DESTINATION_ADDRESS, SERVER_IP).role(ColumnRole.PORT, CLIENT_PORT, SERVER_PORT).role(ColumnRole.IP_PROTOCOL, PROTOCOL).role(ColumnRole.DOMAIN_NAME, SERVER_NAME).role(ColumnRole.CONNECTION_ID, CONNECTION_ID).build("connections", TableKind.EVENTS, "A two-way conversation in a capture");

    private Connections() {}
}
