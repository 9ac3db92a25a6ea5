package dev.tracevault.demo;

import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The gateway's auth.log, as rsyslog writes it on Debian 12. Lines may be added in any order. */
final class AuthLog {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxx", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final List<String> lines = new ArrayList<>();

    void add(long micros, String tag, String message) {
        lines.add(TIME.format(Office.START.plus(micros, ChronoUnit.MICROS)) + " gate " + tag + ": " + message);
    }

    List<String> lines() {
        return lines.stream().sorted().toList();
    }
}
