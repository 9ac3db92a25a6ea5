package dev.tracevault.demo;

import java.time.Instant;
import java.util.List;
import java.util.Random;

/** The machines in the story. Every address and name is one that is reserved for documentation. */
final class Office {
    record Site(String name, Host host) {}

    record Desk(Host ipv4, Host ipv6, String browser) {
        Host toReach(Site site) {
            return site.host().isIpv6() ? ipv6 : ipv4;
        }
    }

    static final Instant START = Instant.parse("2026-01-05T09:00:00Z");
    // Times in the story are microseconds from its start.
    static final long SECOND = 1_000_000;
    static final long MINUTE = 60 * SECOND;

    private static final String FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
    private static final String SAFARI = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/18.5 Safari/605.1.15";

    static final Host RESOLVER = Host.at("192.0.2.53", 900);
    static final Host GATEWAY = Host.at("192.0.2.22", 700);
    static final Host PRINTER = Host.at("192.0.2.200", 1_500);
    static final List<Desk> DESKS = List.of(
            desk(11, 300, FIREFOX),
            desk(12, 350, FIREFOX),
            desk(13, 2_800, SAFARI),
            desk(14, 400, FIREFOX),
            desk(15, 4_500, SAFARI),
            desk(16, 6_000, SAFARI));

    static final List<Site> PLAIN_SITES = List.of(
            site("intranet.example.com", "192.0.2.80", 600),
            site("news.example.org", "198.51.100.20", 24_000),
            site("wiki.example.net", "2001:db8:20::80", 38_000));
    static final List<Site> SECURE_SITES = List.of(
            site("mail.example.com", "198.51.100.25", 12_000),
            site("chat.example.com", "2001:db8:30::443", 18_000),
            site("cdn.example.net", "203.0.113.10", 6_000),
            site("code.example.org", "203.0.113.44", 85_000),
            site("shop.example.net", "198.51.100.77", 160_000));
    static final Site BACKUP = site("backup.example.net", "203.0.113.90", 110_000);
    static final Site RETIRED = site("old-vpn.example.com", "203.0.113.250", 50_000);

    private Office() {}

    static int ephemeralPort(Random random) {
        return 49152 + random.nextInt(16384);
    }

    private static Desk desk(int number, int roundTripMicros, String browser) {
        return new Desk(
                Host.at("192.0.2." + number, roundTripMicros),
                Host.at("2001:db8:1::" + number, roundTripMicros),
                browser);
    }

    private static Site site(String name, String address, int roundTripMicros) {
        return new Site(name, Host.at(address, roundTripMicros));
    }
}
