package dev.tracevault.logs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.logs.time.ZoneClues;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZoneCluesTest {
    private static final String AUDIT = "gate kernel: [   84.931993] audit: type=1400 audit(%d.006:40): apparmor=x";
    private static final String NONE = "none";

    @ParameterizedTest
    @CsvSource({
        "Logs begin, CET, CEST, CET",
        "Journal begins, CST, CDT, America/Chicago",
        "Logs begin, GMT, BST, Europe/London",
        "Logs begin, UTC, UTC, Z",
        "Logs begin, +0545, +0545, +05:45",
        "Logs begin, -03, -03, -03:00",
        // Algeria and Arizona have no summer time.
        "Logs begin, CET, CET, +01:00",
        "Logs begin, MST, MST, -07:00",
        "Logs begin, IST, IST, none",
        "Logs begin, CST, CST, none",
        "Logs begin, CET, JST, none",
        "Logs begin, +99, +99, none"
    })
    void aJournalsHeadingNamesItsZone(String words, String inJanuary, String inJuly, String zone) {
        String heading = "-- %s at Mon 2024-01-08 08:00:01 %s, end at Mon 2024-07-08 09:00:00 %s. --"
                .formatted(words, inJanuary, inJuly);

        assertThat(zoneOf(heading)).isEqualTo(zone);
        assertThat(zoneOf("Jan  8 08:00:01 gate sshd[1]: Invalid user", heading))
                .isEqualTo(NONE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                AUDIT,
                "gate kernel: type=1400 audit(%d.006:40): avc: denied",
                "gate NetworkManager[818]: <info>  [%d.1234] dhcp4 (eth0): state changed",
                "gate dockerd[3823]: time=\"%2$s\" level=info msg=\"Loading containers\""
            })
    void twoMessagesThatBeginWithTheAbsoluteTimeShowTheOffset(String message) {
        String beforeNewYear = line("2024-12-31T20:00:00Z", "+05:30", message);

        assertThat(zoneOf(beforeNewYear, line("2025-01-02T10:00:00Z", "+05:30", message)))
                .isEqualTo("+05:30");
        assertThat(zoneOf(beforeNewYear, beforeNewYear)).isEqualTo(NONE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gate sshd[1]: Invalid user kernel: audit: type=1400 audit(%d.006:40): from 192.0.2.1 port 1",
                "gate sshd[1]: audit: type=1400 audit(%d.006:40): x",
                "gate sudo: ann : COMMAND=/bin/echo dockerd[1]: time=\"%2$s\"",
                "gate kernel: [ 1.0] usb 1-1: Product: audit: type=1400 audit(%d.006:40)",
                "gate kernel: audit: type=2000 audit(%d.006:1): initialized",
                "other kernel: audit: type=1400 audit(%d.006:40): x"
            })
    void aTimeThatSomeoneElseMayHaveWrittenIsNoClue(String message) {
        assertThat(zoneOf(line("2025-01-02T10:00:00Z", "+03", message), line("2025-01-03T10:00:00Z", "+03", message)))
                .isEqualTo(NONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"+01:07", "+01:15", "+15:00"})
    void aDelayIsNotTakenForAZone(String delay) {
        assertThat(zoneOf(line("2025-01-02T10:00:00Z", delay, AUDIT), line("2025-01-03T10:00:00Z", delay, AUDIT)))
                .isEqualTo(NONE);
    }

    @Test
    void twoOffsetsMustBeThoseOfOneRegion() {
        String winter = line("2025-03-08T10:00:00Z", "-05", AUDIT);

        assertThat(zoneOf(winter, line("2025-03-10T10:00:00Z", "-04", AUDIT))).isEqualTo("America/New_York");
        assertThat(zoneOf(winter, line("2025-03-10T10:00:00Z", "+04", AUDIT))).isEqualTo(NONE);
    }

    @Test
    void aLineOfTheSameHostMayStateItsOffset() {
        assertThat(zoneOf("2025-03-09T08:00:01.5+09:00 gate cron[1]: x")).isEqualTo("+09:00");
        assertThat(zoneOf("2025-03-09T08:00:01.5+09:00 other cron[1]: x")).isEqualTo(NONE);
        assertThat(zoneOf("<38>1 2025-03-09T15:10:00Z gate sshd 1 - - x")).isEqualTo(NONE);
        assertThat(zoneOf("", "2025-02-30T08:00:01+23:00 gate cron[1]: x", ":", "["))
                .isEqualTo(NONE);
    }

    /** A line that is written two seconds after its message. */
    private static String line(String time, String offset, String message) {
        Instant instant = Instant.parse(time);
        return DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss ", Locale.US)
                        .format(instant.plusSeconds(2).atZone(ZoneId.of(offset)))
                + String.format(Locale.ROOT, message, instant.getEpochSecond(), time);
    }

    private static String zoneOf(String... lines) {
        return ZoneClues.in(String.join("\n", lines) + "\n", "gate")
                .zone()
                .map(ZoneId::getId)
                .orElse(NONE);
    }
}
