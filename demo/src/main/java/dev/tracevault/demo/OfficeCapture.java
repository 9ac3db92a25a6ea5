package dev.tracevault.demo;

import static dev.tracevault.demo.Office.MINUTE;
import static dev.tracevault.demo.Office.SECOND;

import dev.tracevault.demo.Office.Desk;
import dev.tracevault.demo.Office.Site;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A quarter of an hour on a small office's network. The capture is the same every time. */
public final class OfficeCapture {

    private static final long SEED = 2026;

    private static final int ECHO_REQUEST = 8;
    private static final int ECHO_REPLY = 0;
    private static final List<String> PAGES = List.of("/news", "/docs/start", "/people", "/search?q=holidays");

    private final Random random = new Random(SEED);
    private final PcapBuilder capture = new PcapBuilder();

    private OfficeCapture() {}

    public static void write(Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            new OfficeCapture().generate().writePcap(Office.START, out);
        }
    }

    private PcapBuilder generate() {
        Office.DESKS.forEach(this::useTheWeb);
        backUp(6 * MINUTE + 45 * SECOND, Office.DESKS.get(2));

        Desk unlucky = Office.DESKS.get(4);
        lookUp(3 * MINUTE, unlucky, "intarnet.example.com", null);
        new TcpConnection(capture, random, 4 * MINUTE, unlucky.ipv4(), Office.PRINTER, 631).beRefused();
        connect(10 * MINUTE, unlucky, Office.RETIRED, 443).goUnanswered();
        ping(11 * MINUTE, unlucky.ipv4(), Office.SECURE_SITES.get(0).host());
        stealStaffList(8 * MINUTE);
        beacon(8 * MINUTE + 30 * SECOND, Office.DESKS.get(3));
        return capture;
    }

    /** The intruder, now on the gateway, reaches into the office. */
    private void stealStaffList(long at) {
        Site intranet = Office.PLAIN_SITES.get(0);
        Function<String, byte[]> get = path -> HttpMessages.get(intranet.name(), path, "curl/8.14.1", null);
        connect(at, new Desk(Office.GATEWAY, Office.GATEWAY, "curl"), intranet, 80)
                .open()
                .exchange(get.apply("/admin"), errorPage("403 Forbidden"))
                .pause(6 * SECOND)
                .exchange(get.apply("/people/export.csv"), HttpMessages.response("200 OK", "text/csv", 640_000))
                .close();
    }

    /** Malware that the intruder left on a desktop polls its command server twice a minute. */
    private void beacon(long start, Desk desk) {
        Host controller = Host.at(Incident.ATTACKER, 90_000);
        for (long at = start; at < 14 * MINUTE + 40 * SECOND; at += 29 * SECOND + random.nextLong(2 * SECOND)) {
            new TcpConnection(capture, random, at, desk.ipv4(), controller, 8080)
                    .open()
                    .exchange(
                            HttpMessages.get(Incident.ATTACKER + ":8080", "/tasks?id=7f3a", "updater/1.0", null),
                            HttpMessages.response("200 OK", "text/plain", 24))
                    .close();
        }
    }

    private void useTheWeb(Desk desk) {
        for (long at = random.nextLong(30 * SECOND);
                at < 14 * MINUTE + 40 * SECOND;
                at += random.nextLong(70 * SECOND)) {
            if (random.nextInt(3) == 0) {
                browse(at, desk, pick(Office.PLAIN_SITES));
            } else {
                useSecureSite(at, desk, pick(Office.SECURE_SITES));
            }
        }
    }

    /** Opens a front page with its assets, reads for a while, and follows a link. */
    private void browse(long at, Desk desk, Site site) {
        String home = "http://" + site.name() + "/";
        Function<String, byte[]> linked = path -> HttpMessages.get(site.name(), path, desk.browser(), home);
        TcpConnection connection = connect(at, desk, site, 80)
                .open()
                .exchange(HttpMessages.get(site.name(), "/", desk.browser(), null), page())
                .exchange(linked.apply("/static/site.css"), HttpMessages.response("200 OK", "text/css", 3_100))
                .exchange(linked.apply("/static/app.js"), HttpMessages.response("200 OK", "text/javascript", 18_400))
                .pause(SECOND + random.nextLong(8 * SECOND));
        switch (random.nextInt(10)) {
            case 0, 1 -> connection.exchange(linked.apply("/old/handbook"), errorPage("404 Not Found"));
            case 2 -> connection.exchange(linked.apply(pick(PAGES)), errorPage("503 Service Unavailable"));
            default -> connection.exchange(linked.apply(pick(PAGES)), page());
        }
        connection.close();
    }

    private byte[] page() {
        return HttpMessages.response("200 OK", "text/html", 4_000 + random.nextInt(12_000));
    }

    private static byte[] errorPage(String status) {
        return HttpMessages.response(status, "text/html", 150);
    }

    private void useSecureSite(long at, Desk desk, Site site) {
        TlsMessages tls = new TlsMessages(random);
        TcpConnection connection = connect(at, desk, site, 443)
                .open()
                .exchange(tls.clientHello(site.name(), List.of("h2", "http/1.1")), tls.serverHandshake());
        for (int requests = 1 + random.nextInt(3); requests > 0; requests--) {
            connection.exchange(tls.encrypted(300 + random.nextInt(900)), tls.encrypted(500 + random.nextInt(24_000)));
            connection.pause(random.nextLong(3 * SECOND));
        }
        connection.close();
    }

    private void backUp(long at, Desk desk) {
        TlsMessages tls = new TlsMessages(random);
        connect(at, desk, Office.BACKUP, 443)
                .overPoorLink(0.08)
                .open()
                .exchange(tls.clientHello(Office.BACKUP.name(), List.of("http/1.1")), tls.serverHandshake())
                .exchange(tls.encrypted(4_000_000), tls.encrypted(200))
                .close();
    }

    private void ping(long at, Host from, Host to) {
        int identifier = random.nextInt(1 << 16);
        for (int sequence = 1; sequence <= 5; sequence++) {
            long sent = at + sequence * SECOND;
            capture.add(sent, new FrameBuilder(from, to).echo(ECHO_REQUEST, identifier, sequence));
            capture.add(
                    sent + to.reactionMicros(random),
                    new FrameBuilder(to, from).echo(ECHO_REPLY, identifier, sequence));
        }
    }

    private TcpConnection connect(long at, Desk desk, Site site, int port) {
        long resolved = lookUp(at, desk, site.name(), site.host());
        return new TcpConnection(capture, random, resolved, desk.toReach(site), site.host(), port);
    }

    /** Adds a DNS query and its response, and returns the time of the response. */
    private long lookUp(long at, Desk desk, String name, @Nullable Host answer) {
        DnsLookup lookup = new DnsLookup(random.nextInt(1 << 16), name, answer != null && answer.isIpv6());
        int port = Office.ephemeralPort(random);
        long cacheMissMicros = random.nextInt(4) == 0 ? random.nextInt(60_000) : 0;
        long answered = at + Office.RESOLVER.reactionMicros(random) + cacheMissMicros;
        byte[] response = answer == null ? lookup.noSuchName() : lookup.answer(answer);
        capture.add(at, new FrameBuilder(desk.ipv4(), Office.RESOLVER).udp(port, 53, lookup.query()));
        capture.add(answered, new FrameBuilder(Office.RESOLVER, desk.ipv4()).udp(53, port, response));
        return answered;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
