package dev.tracevault.logs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    @ParameterizedTest
    @CsvSource({
        "2025-06-01, Mar 9 a; Jun 2 a, 2025-03-09 2025-06-02",
        "2025-06-01, Mar 9 a; Jul 1 a, 2024-03-09 2024-07-01",
        "2025-12-26, Dec 20 a; Jan 5 a, 2024-12-20 2025-01-05",
        "2025-06-01, Jan 5 a; Jul 5 a; Dec 5 a; Mar 5 a, 2024-01-05 2024-07-05 2024-12-05 2025-03-05",
        "2027-06-01, Feb 28 a; Feb 29 a, 2024-02-28 2024-02-29",
        "2027-06-01, Dec 31 a; Feb 29 a, 2023-12-31 2024-02-29",
        "2025-12-01, Jul 9 a; Mar 9 a, 2025-03-09 2025-07-09",
        "2025-06-01, Dec 31 a; Jan 1 a; Dec 31 a; Jan 2 a, 2024-12-31 2024-12-31 2025-01-01 2025-01-02",
        "2025-06-01, Dec 30 a; Dec 30 b; Jan 1 a; Dec 31 b; Jan 2 c, 2024-12-30 2024-12-30 2024-12-31 2025-01-01 2025-01-02",
        "2025-12-01, Nov 1 a; Feb 1 b, 2025-02-01 2025-11-01",
        "2025-06-01, Nov 1 a; Feb 1 a; Nov 2 b, 2024-11-01 2024-11-02 2025-02-01"
    })
    void infersTheYear(String written, String datesAndHosts, String dates) {
        String log = Stream.of(datesAndHosts.split("; ", -1))
                .map(line -> failure(line.replaceFirst(" (\\w)$", " 12:00:00 $1")))
                .collect(joining());
        assertThat(new Logs().writtenOn(written).read(log).times())
                .map(time -> time.substring(0, 10))
                .containsExactly(dates.split(" ", -1));
    }

    /** A line with a time of its own is written during a boot. */
    @ParameterizedTest
    @CsvSource({
        "Sep 14; Jan 1 00:00:12; Sep 14; Jan 1 00:00:11; Sep 15, 2025-01-01 2025-01-01 2025-09-14 2025-09-14 2025-09-15",
        "Sep 14; Jan 1 00:00:12, 2025-01-01 2025-09-14",
        "Nov 20; Jan 1 00:00:12; Jan 1 07:30:00; Dec 24, 2025-01-01 2025-01-01 2025-11-20 2025-12-24",
        "Sep 14; Jan 1 01:00:09; Sep 14, 2025-01-01 2025-09-14 2025-09-14",
        "Mar 14; Dec 31 19:00:12; Mar 14, 2024-12-31 2025-03-14 2025-03-14",
        "Jan 1 00:00:12; Dec 20, 2025-01-01 2025-12-20",
        // Only the return shows that these were boots, so their own lines are a year late.
        "Sep 14; Jan 1 00:00:12; Jan 2; Sep 16, 2025-01-01 2025-09-14 2025-09-16 2026-01-02",
        "Sep 14; Feb 14 10:12:01; Sep 14, 2025-09-14 2025-09-14 2026-02-14",
        "Dec 24; Jan 1 00:00:12; Dec 24, 2025-12-24 2025-12-24 2026-01-01",
        // And here the year does end.
        "Sep 14; Jan 1 00:00:12; Sep 14; Dec 31; Jan 1 00:00:12, 2024-01-01 2024-09-14 2024-09-14 2024-12-31 2025-01-01",
        "Sep 14; Jan 1 09:00:00; Jan 2, 2024-09-14 2025-01-01 2025-01-02"
    })
    void aBootWithAnUnsetClockAddsNoYear(String times, String dates) {
        String log = Stream.of(times.split("; ", -1))
                .map(time -> failure(time + (time.contains(":") ? " pi" : " 12:00:00 pi")))
                .collect(joining());
        assertThat(new Logs().writtenOn("2025-12-26").read(log).times())
                .map(time -> time.substring(0, 10))
                .containsExactly(dates.split(" ", -1));
    }

    @Test
    void linesWithAYearDateTheOthers() {
        assertThat(new Logs()
                        .read(failure("Dec 31 12:00:00 a") + failure("2019-01-02T12:00:00Z a"))
                        .times())
                .containsExactly("2018-12-31T12:00:00Z", "2019-01-02T12:00:00Z");
    }

    @Test
    void theHourThatComesTwiceIsToldByTheOrderOfLines() {
        String log = Stream.of("01:59", "02:50", "02:10", "02:55", "03:01")
                .map(time -> failure("Oct 27 " + time + ":00 a"))
                .collect(joining());
        assertThat(new Logs().in("Europe/Oslo").read(log).times())
                .map(time -> time.substring(11, 16))
                .containsExactly("23:59", "00:50", "01:10", "01:55", "02:01");
    }

    private static String failure(String timeAndHost) {
        return timeAndHost + " sshd[1]: Failed password for root from 192.0.2.1 port 1 ssh2\n";
    }
}
