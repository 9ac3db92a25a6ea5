package dev.tracevault.logs.time;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.SyslogSyntax;
import dev.tracevault.logs.syslog.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a log shows of the zone of its classic lines: journalctl's heading, lines of the same host that state their
 * offset, and messages that begin with the absolute time. A time anywhere else in a message is never read, because a
 * client may have written it.
 */
public final class ZoneClues {
    /** A moment with the offset that the log had then, and the region that its name suggests. */
    record Clue(OffsetDateTime time, @Nullable ZoneId region) {}

    /**
     * Types below 2000 leave out the kernel's first audit record, which it makes while its clock may still hold the
     * hardware's local time.
     */
    private static final Pattern AUDIT =
            Pattern.compile("(?:\\[ *\\d+\\.\\d+] )?(?:audit: )?type=1\\d{3} audit\\((\\d{10})\\.");

    private static final Pattern NETWORK_MANAGER = Pattern.compile("<[a-z]+> +\\[(\\d{10})\\.");
    private static final Pattern CONTAINER_DAEMON = Pattern.compile("time=\"(\\d{4}-[^\"]{15,30})\"");

    /** The length of {@code Mar  9 08:00}, and about that of {@code 2025-03-09T08}. One clue for each is plenty. */
    private static final int PERIOD_CHARACTERS = 12;

    /** No classic time has a colon after this many characters, even with a year. */
    private static final int TIME_CHARACTERS = "Mar  9 2025 08:00:".length();

    /** A line that is written later than this after its message, as at a boot, says nothing of the zone. */
    private static final int MAX_DELAY_SECONDS = 10;

    private static final int QUARTER_HOUR_SECONDS = 900;

    /** Nepal, Eucla, and the Chatham Islands in winter and summer. */
    private static final Set<Long> ODD_ZONES_QUARTERS = Set.of(23L, 35L, 51L, 55L);

    /** Where a log shows two offsets, these are tried for the dates on which it changes between them. */
    private static final List<String> REGIONS_WITH_SUMMER_TIME = List.of(
            "WET",
            "CET",
            "EET",
            "America/St_Johns",
            "America/Halifax",
            "America/New_York",
            "America/Chicago",
            "America/Denver",
            "America/Los_Angeles",
            "America/Anchorage",
            "America/Santiago",
            "Asia/Jerusalem",
            "Australia/Adelaide",
            "Australia/Sydney",
            "Pacific/Auckland");

    private final List<Clue> clues;

    private ZoneClues(List<Clue> clues) {
        this.clues = clues;
    }

    /** Looks through the whole lines of a log's start. Other hosts' lines do not count, as anyone may send those. */
    public static ZoneClues in(String text, String host) {
        List<Clue> clues = new ArrayList<>(JournalHeading.cluesIn(text.substring(0, text.indexOf('\n') + 1)));
        List<Clue> quoted = new ArrayList<>();
        SyslogSyntax syntax = new SyslogSyntax();
        int lastClue = -1;
        for (int start = 0, end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
            if (!mayHoldClue(text, start, end) || text.regionMatches(start, text, lastClue, PERIOD_CHARACTERS)) {
                continue;
            }
            Entry entry = syntax.read(text, start, end, SyslogSyntax.NOT_RECEIVED);
            if (entry != null && entry.host().equals(host)) {
                boolean isStated = entry.stamp().hasOffset();
                Optional<OffsetDateTime> time = isStated ? statedTime(entry.stamp()) : quotedTime(entry);
                if (time.isPresent()) {
                    (isStated ? clues : quoted).add(new Clue(time.get(), null));
                    lastClue = start;
                }
            }
        }
        // One message alone may have been late by just half an hour.
        if (quoted.size() > 1) {
            clues.addAll(quoted);
        }
        return new ZoneClues(clues);
    }

    /** Whether some zone has this offset from UTC. */
    public static boolean isZoneOffset(long quarterHours) {
        return quarterHours >= -12 * 4
                && quarterHours <= 14 * 4
                && (quarterHours % 2 == 0 || ODD_ZONES_QUARTERS.contains(quarterHours));
    }

    public boolean isEmpty() {
        return clues.isEmpty();
    }

    /** Whether the zone agrees with every clue. */
    public boolean allow(ZoneId zone) {
        return clues.stream()
                .map(Clue::time)
                .allMatch(time -> zone.getRules().getOffset(time.toInstant()).equals(time.getOffset()));
    }

    /** A zone that agrees with every clue; empty if there are none, or they contradict each other. */
    public Optional<ZoneId> zone() {
        if (clues.isEmpty()) {
            return Optional.empty();
        }
        Stream<ZoneId> named = clues.stream().flatMap(clue -> Stream.ofNullable(clue.region()));
        Stream<ZoneId> others = Stream.concat(
                Stream.of(clues.get(0).time().getOffset()),
                REGIONS_WITH_SUMMER_TIME.stream().map(ZoneId::of));
        return Stream.concat(named, others).filter(this::allow).findFirst();
    }

    /** Spares nearly every line from being parsed. */
    private static boolean mayHoldClue(String text, int start, int end) {
        if (Character.isDigit(text.charAt(start)) || text.charAt(start) == '<') {
            return true;
        }
        int message = after(text, ':', start + TIME_CHARACTERS, end);
        if (text.startsWith("[", message)) {
            message = after(text, ']', message, end); // The kernel's uptime.
        }
        return text.startsWith("audit: ", message)
                || text.startsWith("type=", message)
                || text.startsWith("<", message)
                || text.startsWith("time=", message);
    }

    /** The position after the next such character and its blank. */
    private static int after(String text, char character, int from, int end) {
        int at = from;
        while (at < end && text.charAt(at) != character) {
            at++;
        }
        return at + 2;
    }

    /** An offset of zero shows nothing, since many senders write UTC whatever their zone. */
    private static Optional<OffsetDateTime> statedTime(Timestamp stamp) {
        int seconds = stamp.offsetSeconds();
        if (seconds == 0 || !stamp.hasYear() || seconds % QUARTER_HOUR_SECONDS != 0) {
            return Optional.empty();
        }
        return at(localSeconds(stamp, stamp.year()) - seconds, seconds / QUARTER_HOUR_SECONDS);
    }

    private static Optional<OffsetDateTime> quotedTime(Entry entry) {
        Instant quoted = quotedIn(entry);
        if (quoted == null) {
            return Optional.empty();
        }
        int year = quoted.atOffset(ZoneOffset.UTC).getYear();
        // Around New Year, the local year is not UTC's.
        for (int localYear = year - 1; localYear <= year + 1; localYear++) {
            long ahead = localSeconds(entry.stamp(), localYear) - quoted.getEpochSecond();
            // Both times are cut to the second, so the line may seem a second early.
            long quarters = Math.floorDiv(ahead + 1, QUARTER_HOUR_SECONDS);
            if (ahead - quarters * QUARTER_HOUR_SECONDS <= MAX_DELAY_SECONDS && isZoneOffset(quarters)) {
                return at(quoted.getEpochSecond(), quarters);
            }
        }
        return Optional.empty();
    }

    private static @Nullable Instant quotedIn(Entry entry) {
        Pattern pattern =
                switch (entry.program()) {
                    case "kernel" -> AUDIT;
                    case "NetworkManager" -> NETWORK_MANAGER;
                    case "dockerd", "containerd" -> CONTAINER_DAEMON;
                    default -> null;
                };
        Matcher time = pattern == null ? null : pattern.matcher(entry.message());
        if (time == null || !time.lookingAt()) {
            return null;
        }
        try {
            return time.group(1).contains("-")
                    ? OffsetDateTime.parse(time.group(1)).toInstant()
                    : Instant.ofEpochSecond(Long.parseLong(time.group(1)));
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static long localSeconds(Timestamp stamp, int year) {
        return stamp.dateIn(year).toEpochDay() * 86_400 + stamp.microOfDay() / 1_000_000;
    }

    private static Optional<OffsetDateTime> at(long epochSecond, long quarterHours) {
        return isZoneOffset(quarterHours)
                ? Optional.of(Instant.ofEpochSecond(epochSecond)
                        .atOffset(ZoneOffset.ofTotalSeconds((int) quarterHours * QUARTER_HOUR_SECONDS)))
                : Optional.empty();
    }
}
