package dev.tracevault.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Makes up the logs that Zeek and Suricata would write of an office's traffic, the same at every run. */
final class SensorLogs {
    static final String CONN_FIELDS = "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes"
            + " resp_bytes conn_state local_orig local_resp missed_bytes history orig_pkts orig_ip_bytes resp_pkts"
            + " resp_ip_bytes tunnel_parents";

    private static final DateTimeFormatter EVE_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'+0000'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private record Connection(
            long id,
            long micros,
            long durationMicros,
            String client,
            int clientPort,
            int site,
            String server,
            int serverPort,
            int packets,
            int bytes) {

        boolean isLookup() {
            return serverPort == 53;
        }
    }

    private final SplittableRandom random = new SplittableRandom(1);
    private long micros = 1_767_225_600_000_000L;

    private SensorLogs() {}

    static void writeConnLog(Path file, long bytes) throws IOException {
        String heading = "#separator \\x09\n#path\tconn\n#fields\t" + CONN_FIELDS.replace(' ', '\t') + "\n";
        new SensorLogs().write(file, bytes, heading, SensorLogs::connLine);
    }

    static void writeEve(Path file, long bytes) throws IOException {
        new SensorLogs().write(file, bytes, "", SensorLogs::eveLines);
    }

    private void write(Path file, long bytes, String heading, Function<Connection, String> lines) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(heading);
            for (long written = 0; written < bytes; ) {
                String text = lines.apply(next());
                out.write(text);
                written += text.length();
            }
        }
    }

    /** Four thousand clients call a million servers, of which a few get most of the calls. */
    private Connection next() {
        micros += random.nextInt(20_000);
        int kind = random.nextInt(10);
        int site = (int) Math.pow(1_000_000, random.nextDouble());
        int packets = kind < 3 ? 1 : 4 + (int) Math.pow(500, random.nextDouble());
        return new Connection(
                random.nextLong(1L << 51),
                micros,
                kind < 3 ? random.nextInt(50_000) : (long) Math.pow(120e6, 0.6 + 0.4 * random.nextDouble()),
                "10.0." + random.nextInt(16) + "." + (1 + random.nextInt(250)),
                32_768 + random.nextInt(28_000),
                site,
                kind < 3 ? "10.0.0.53" : address(site),
                kind < 3 ? 53 : kind < 4 ? 80 : 443,
                packets,
                packets * (60 + random.nextInt(kind < 3 ? 100 : 1300)));
    }

    private static String address(int site) {
        int mixed = site * 0x9E3779B1;
        return (20 + (mixed >>> 26)) + "." + (mixed >>> 16 & 255) + "." + (mixed >>> 8 & 255) + "." + (mixed & 255);
    }

    private static String connLine(Connection one) {
        return String.join(
                        "\t",
                        seconds(one.micros()),
                        "C" + Long.toString(one.id(), 36) + Integer.toString(one.bytes() * 31 + one.clientPort(), 36),
                        one.client(),
                        Integer.toString(one.clientPort()),
                        one.server(),
                        Integer.toString(one.serverPort()),
                        one.isLookup() ? "udp\tdns" : one.serverPort() == 80 ? "tcp\thttp" : "tcp\tssl",
                        seconds(one.durationMicros()),
                        (one.packets() * 40) + "\t" + (one.bytes() - one.packets() * 40),
                        one.isLookup() ? "SF\tT\tT\t0\tDd" : "SF\tT\tF\t0\tShADadFf",
                        one.packets() + "\t" + (one.packets() * 80) + "\t" + one.packets() + "\t" + one.bytes())
                + "\t-\n";
    }

    private static String seconds(long micros) {
        return micros / 1_000_000 + "."
                + Long.toString(1_000_000 + micros % 1_000_000).substring(1);
    }

    private static String eveLines(Connection one) {
        String name = "www.site" + one.site() + ".example";
        String lookup = "\"id\":" + one.id() % 65_536 + ",\"rrname\":\"" + name + "\",\"rrtype\":\"A\"";
        String exchange =
                switch (one.serverPort()) {
                    case 53 ->
                        event(one, 0, "dns", "\"type\":\"query\"," + lookup + ",\"tx_id\":0,\"opcode\":0")
                                + event(
                                        one,
                                        one.durationMicros(),
                                        "dns",
                                        "\"version\":2,\"type\":\"answer\",\"flags\":\"8180\",\"qr\":true," + lookup
                                                + ",\"rcode\":\"NOERROR\",\"answers\":[{\"rrname\":\"" + name
                                                + "\",\"rrtype\":\"A\",\"ttl\":60,\"rdata\":\"" + address(one.site())
                                                + "\"}]");
                    case 80 ->
                        event(
                                one,
                                0,
                                "http",
                                "\"hostname\":\"" + name + "\",\"url\":\"/page/" + one.bytes()
                                        + "\",\"http_user_agent\":\"Mozilla/5.0 (X11; Linux x86_64)\",\"http_method\":\"GET\","
                                        + "\"protocol\":\"HTTP/1.1\",\"status\":200,\"length\":" + one.bytes());
                    default -> event(one, 0, "tls", "\"sni\":\"" + name + "\",\"version\":\"TLS 1.3\"");
                };
        String flow = "\"pkts_toserver\":" + one.packets() + ",\"pkts_toclient\":" + one.packets()
                + ",\"bytes_toserver\":" + one.packets() * 94 + ",\"bytes_toclient\":" + one.bytes() + ",\"start\":\""
                + time(one.micros()) + "\",\"end\":\"" + time(one.micros() + one.durationMicros())
                + "\",\"state\":\"closed\",\"reason\":\"timeout\",\"alerted\":false";
        String tcp =
                "},\"tcp\":{\"tcp_flags\":\"1b\",\"tcp_flags_ts\":\"1b\",\"tcp_flags_tc\":\"1b\",\"state\":\"closed\"";
        return exchange + event(one, one.durationMicros(), "flow", flow + (one.isLookup() ? "" : tcp));
    }

    private static String event(Connection one, long laterMicros, String type, String fields) {
        return "{\"timestamp\":\"" + time(one.micros() + laterMicros) + "\",\"flow_id\":" + one.id()
                + ",\"in_iface\":\"eth0\",\"event_type\":\"" + type + "\",\"src_ip\":\"" + one.client()
                + "\",\"src_port\":" + one.clientPort() + ",\"dest_ip\":\"" + one.server() + "\",\"dest_port\":"
                + one.serverPort() + ",\"proto\":\"" + (one.isLookup() ? "UDP" : "TCP") + "\",\"" + type + "\":{"
                + fields + "}}\n";
    }

    private static String time(long micros) {
        return EVE_TIME.format(Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000));
    }
}
