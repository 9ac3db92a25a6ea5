package dev.tracevault.logs.time;

import dev.tracevault.logs.time.ZoneClues.Clue;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the zone from journalctl's {@code -- Logs begin at Mon 2024-03-04 08:00:01 CET, end at ... --}. */
final class JournalHeading {
    private static final Pattern START = Pattern.compile("\uFEFF?-- (?:Logs begin|Journal begins) at ");
    private static final Pattern TIME =
            Pattern.compile(" (\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:\\d\\d) ([A-Z]+|[+-]\\d{2,4})[,.]");

    private JournalHeading() {}

    /** The heading counts only as a log's first line, since a later line may continue a client's text. */
    static List<Clue> cluesIn(String firstLine) {
        List<Clue> clues = new ArrayList<>();
        if (START.matcher(firstLine).lookingAt()) {
            for (Matcher time = TIME.matcher(firstLine); time.find(); ) {
                try {
                    Clue clue = clueOf(LocalDateTime.parse(time.group(1) + "T" + time.group(2)), time.group(3));
                    if (clue != null) {
                        clues.add(clue);
                    }
                } catch (DateTimeException e) {
                    return List.of();
                }
            }
        }
        return clues;
    }

    /**
     * IST (India, Ireland, Israel) and CST (China, Cuba, America) are left out, as each is common in several zones. A
     * region goes with a name only if most places that use the name change to summer time together.
     */
    private static @Nullable Clue clueOf(LocalDateTime time, String name) {
        return switch (name) {
            case "UTC", "GMT" -> clue(time, "Z", null);
            case "BST" -> clue(time, "+01", "Europe/London");
            case "WET" -> clue(time, "Z", "WET");
            case "WEST" -> clue(time, "+01", "WET");
            case "CET" -> clue(time, "+01", "CET");
            case "CEST" -> clue(time, "+02", "CET");
            case "EET" -> clue(time, "+02", "EET");
            case "EEST" -> clue(time, "+03", "EET");
            case "WAT" -> clue(time, "+01", null);
            case "CAT", "SAST" -> clue(time, "+02", null);
            case "EAT", "MSK" -> clue(time, "+03", null);
            case "IDT" -> clue(time, "+03", "Asia/Jerusalem");
            case "PKT" -> clue(time, "+05", null);
            case "WIB" -> clue(time, "+07", null);
            case "HKT", "AWST" -> clue(time, "+08", null);
            case "JST", "KST" -> clue(time, "+09", null);
            case "ACST" -> clue(time, "+0930", null);
            case "ACDT" -> clue(time, "+1030", "Australia/Adelaide");
            case "AEST" -> clue(time, "+10", null);
            case "AEDT" -> clue(time, "+11", "Australia/Sydney");
            case "NZST" -> clue(time, "+12", "Pacific/Auckland");
            case "NZDT" -> clue(time, "+13", "Pacific/Auckland");
            case "ADT" -> clue(time, "-03", "America/Halifax");
            case "EST" -> clue(time, "-05", "America/New_York");
            case "EDT" -> clue(time, "-04", "America/New_York");
            case "CDT" -> clue(time, "-05", "America/Chicago");
            case "MST" -> clue(time, "-07", null);
            case "MDT" -> clue(time, "-06", "America/Denver");
            case "PST" -> clue(time, "-08", "America/Los_Angeles");
            case "PDT" -> clue(time, "-07", "America/Los_Angeles");
            case "HST" -> clue(time, "-10", null);
            default -> Character.isLetter(name.charAt(0)) ? null : clue(time, name, null);
        };
    }

    private static Clue clue(LocalDateTime time, String offset, @Nullable String region) {
        return new Clue(time.atOffset(ZoneOffset.of(offset)), region == null ? null : ZoneId.of(region));
    }
}
